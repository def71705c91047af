"""Faces: a gallery of enrolled people, and El Meslouhi et al. (2017)."""
