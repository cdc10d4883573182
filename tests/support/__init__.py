"""What the tests share: ways to drive the core, the server and git."""
