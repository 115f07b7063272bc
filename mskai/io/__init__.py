"""Files in, files out. No method imports this package."""
