"""From an elbow CT to a labelled humerus, ulna and radius. Start at `method.reconstruct`."""
