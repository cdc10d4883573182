"""The links between a source and its translation: alignment, baselines and drift. It uses no disk and no git."""
