"""A separate Python process that runs the methods, so that Slicer's own never imports torch or OpenCV."""
