"""What `run` and `replay` need in order to start an analysis, and what `freeze` needs to know of its files."""
