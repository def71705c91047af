"""Orthodontic records: sorting, sheets and progress pages, and Riri et al. (2020)."""
