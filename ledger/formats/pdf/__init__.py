"""PDF. It has only glyphs and their places, so lines, columns, paragraphs and tables are all inferred.

`pages` gives the pieces of text, `lines` joins them, `furniture` drops what repeats on every page, `regions` tells
tables from prose and orders them, `cells` makes each table's grid, and `flow` makes the paragraphs.
"""
