"""Between MRML nodes and the methods. It uses only what Slicer bundles, and nothing that needs Qt."""
