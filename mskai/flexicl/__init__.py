"""Masks for a whole ultrasound sweep from a few annotated frames. Start at `method.propagate`."""
