"""Documents that are read from top to bottom, such as Markdown."""
