"""From unlabelled photos to labelled ones: look-alikes, guesses, and what to label next."""
