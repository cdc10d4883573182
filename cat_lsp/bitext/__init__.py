"""Pairing, alignment, baselines and drift."""
