"""Writing in a mix of both languages, and other wordings."""
