"""Honest scores: metrics, intervals, cross-validation, and training with them."""
