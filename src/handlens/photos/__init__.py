"""Find, decode and label pictures. No other folder opens an image file."""
