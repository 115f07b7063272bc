"""What all methods need to be trained: the loop, its checkpoints, and the split by patient."""
