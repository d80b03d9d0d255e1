"""The claims of running text. `paragraphs` is the way in."""
