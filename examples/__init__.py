"""The pair that `cat-lsp demo` opens."""
