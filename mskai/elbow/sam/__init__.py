"""The paper's engine: SAM with a box for each bone on each slice."""
