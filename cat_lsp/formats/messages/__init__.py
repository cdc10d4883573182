"""Files of keyed messages, such as PO and JSON."""
