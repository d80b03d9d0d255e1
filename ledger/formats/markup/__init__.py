"""HTML, Markdown and JATS, which are all read as a tree of elements."""
