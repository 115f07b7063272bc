"""Simulated images with exact truth, for the demo and the tests. They need only what Slicer bundles."""
