"""LaTeX, read in three passes that each take linear time: `syntax`, `macros`, and then `document` and `inline`."""
