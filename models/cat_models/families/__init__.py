"""Builds the network from a checkpoint of each kind of model."""
