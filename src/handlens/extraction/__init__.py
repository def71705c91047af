"""Many photos to a feature table: steps, workers and the cache."""
