"""Buffers, positions, words and sentences."""
