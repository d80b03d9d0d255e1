"""LaTeX, read in three passes that each take linear time. Start reading at `document`.

1. `syntax` splits the source into a tree of nodes.
2. `macros` carries out the manuscript's own definitions, with its `conditions` and the files in `sources`.
3. `blocks` sets headings, paragraphs, `floats` and `tabular` tables, and `inline` sets the text within them.
"""
