"""PDF. It has only glyphs and their places, so lines, columns, paragraphs and tables are all inferred.

Start reading at `document`. The steps are:

1. `pages` and `glyphs` give the pieces of text, in `layers`.
2. `phrases` joins pieces that are close, `furniture` drops what repeats on every page, and `rows` levels the rest.
3. `regions` orders a page by its `lanes`, which are its columns of prose, and finds its `tables`.
4. `blocks` makes paragraphs, `floats` gives tables their captions and notes, and `flow` joins paragraphs over pages.
5. `cells` makes each table's grid, with its `columns` and `headers`, and `omissions` names what could not be read.

A distance is in points (1/72 inch) or in ems. An em is the size of the type at that place: 10 points in 10-point type.
Lines of prose are usually about 1.2 ems apart, and a space is about 0.25 ems wide. The thresholds are rules of thumb,
so try a change to one on real papers.
"""
