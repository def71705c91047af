"""Heads: from a feature table to class probabilities."""
