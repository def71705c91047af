"""Rice grains: the reproduction of Shadaksharappa et al. (2025)."""
