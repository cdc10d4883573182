"""All that reads or writes a project on disk or in git."""
