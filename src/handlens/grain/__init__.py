"""Rice grains: trays and lots, and the reproduction of Shadaksharappa et al. (2025)."""
