"""A language server that keeps a document and its translation in step."""
