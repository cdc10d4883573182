"""Letters, words and languages: what the models and the server both need to know of a text."""
