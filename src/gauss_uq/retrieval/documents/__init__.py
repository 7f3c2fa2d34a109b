"""Finds the passages of the caller's documents that bear on a fact."""
