"""Muscle strain in ultrasound, by comparing the two sides. Start at `method.compare`."""
