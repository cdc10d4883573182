"""One file for each command of `cat-lsp`."""
