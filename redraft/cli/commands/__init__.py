"""One file for each command. They import the graphs late, so that `--help` is quick."""
