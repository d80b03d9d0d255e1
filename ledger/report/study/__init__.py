"""What is written of a study: its full report, its registration, tables and values for a paper, and sheets."""
