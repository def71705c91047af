"""Rice leaves: disease, severity, and the reproduction of Azim et al. (2021)."""
