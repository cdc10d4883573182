"""The papers' tables, and the weights that rank candidates."""
