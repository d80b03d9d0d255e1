"""A paper's claims against the tests that they are tied to. Each module asks one question of them.

A mask has one item for each tie, and a `row` is an index into it, unless a docstring says otherwise. A report may have
ten million ties, so checks work on whole columns, and return early where nothing could be at fault.
"""
