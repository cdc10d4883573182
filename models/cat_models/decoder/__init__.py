"""The Transformer and its cache, which every search runs on."""
