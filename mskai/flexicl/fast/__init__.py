"""The default engine: masks carried by motion, checked and refined by a network that learns on the spot."""
