"""The loop, and a package for each ready-made graph. `registry` lists them."""
