"""Trains adapters, models and word tables."""
