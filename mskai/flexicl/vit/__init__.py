"""The paper's engine: a ViT that paints in the missing quarter of a canvas of two frames and their masks."""
