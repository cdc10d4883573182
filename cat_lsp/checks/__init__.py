"""What is reported about a document: its drift, and the faults that the checks of `registry.py` find."""
