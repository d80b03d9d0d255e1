"""A `Document` as a file. There is one module for each format, and none knows anything of studies or verdicts."""
