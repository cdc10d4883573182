"""The application layer: what the server and the command line both do with pairs, the memory, checks and models."""
