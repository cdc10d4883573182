"""Which files are translations of each other."""
