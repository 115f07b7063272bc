"""Musculoskeletal imaging methods for 3D Slicer and the command line."""

__version__ = "0.1.0"

NOTICE = "Research software, not a medical device."
