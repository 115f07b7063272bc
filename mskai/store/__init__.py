"""Where models live: the catalogue of public weights, and the folders that users train or import."""
