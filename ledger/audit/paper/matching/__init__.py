"""Which registered test each claim of a paper is about. A claim and its test together are a *tie*.

`ties.tie` takes these steps, and gives the `Ties` that the checks read.

1. `exact_rows` ties each row that bears a test's very id or label, and `prefixes` those that leave out a family's
   prefix. The checker's answers overrule both. The rows of a program's long output get no other step.
2. `candidates` lists, for each claim that a person wrote, the tests that it may be about: those whose numbers are
   near its own, and those that `name_index` finds by its words (`aliases` has the names, `name_scores` scores them).
3. `comparison` says which numbers of each candidate agree. `pairs` lays the printed ones beside the recorded ones,
   at the look that `looks` chooses; `agreements` and `scales` compare them, as closely as `precision` allows.
4. `matcher` chooses among the candidates, the most convincing first. Where a claim names a test but has other
   numbers or none, `sameness` says whether it is of the registered comparison or of some other analysis.
"""
