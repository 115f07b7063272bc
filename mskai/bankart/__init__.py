"""From a shoulder MRI study to a probability of a Bankart lesion. Start at `sorting` and `method.classify`."""
