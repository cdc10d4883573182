"""Translation models and the searches over them. Knows sentences, not documents."""
