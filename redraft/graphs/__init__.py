"""The wiring of the loop, and one file for each ready-made graph."""
