"""Each method from files to files: read, run, write."""
