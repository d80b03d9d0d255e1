"""Everything that is written for people to read.

`study` and `verdict` say what a document holds, as the plain blocks of `document`; `writers` give it a format.
"""
