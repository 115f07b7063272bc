"""SimMIM: a plain ViT with a learnt mask token and a head of one convolution."""

from dataclasses import dataclass

import torch
from timm.models import VisionTransformer
from torch import Tensor, nn
from torch.nn import functional

from mskai.flexicl.vit.canvas import HALF, SIDE

PATCH = 16
TOKENS = SIDE // PATCH


@dataclass(frozen=True)
class Design:
    width: int
    depth: int
    zoomed: bool
    """Whether the canvas shows only the surroundings of the support's mask."""
    logits: bool
    """Whether the head's output passes through a sigmoid."""
    aligned: bool
    """Whether each patch of the query's mask starts from the three patches at its place in the other quarters.
    Attention takes hours to find those by itself."""


class Painter(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        self.encoder = VisionTransformer(
            SIDE, PATCH, 1, 0, "", design.width, design.depth, design.width // 64, class_token=False
        )
        self.mask_token = nn.Parameter(0.02 * torch.randn(design.width))
        self.hint = nn.Conv2d(3, design.width, 2 * PATCH, PATCH, PATCH // 2) if design.aligned else None
        self.head = nn.Conv2d(design.width, PATCH**2, 1)

    def forward(self, canvases: Tensor, hidden: Tensor) -> Tensor:
        """Repaint (batch, row, column) canvases. `hidden` says for each patch how far the mask token replaces it."""
        weights = hidden.flatten(1)[..., None]
        scaled = (canvases[:, None] - 0.3) * 4
        tokens = self.encoder.patch_embed(scaled) * (1 - weights) + self.mask_token * weights
        if self.hint:
            known = torch.cat([scaled[..., :HALF, :HALF], scaled[..., :HALF, HALF:], scaled[..., HALF:, :HALF]], dim=1)
            tokens = tokens + functional.pad(self.hint(known), (TOKENS // 2, 0, TOKENS // 2, 0)).flatten(2).mT
        features = self.encoder.norm(self.encoder.blocks(tokens + self.encoder.pos_embed))
        return functional.pixel_shuffle(self.head(features.mT.unflatten(2, (TOKENS, TOKENS))), PATCH)[:, 0].float()

    def query_masks(self, canvases: Tensor) -> Tensor:
        """From 0 to 1. Nothing is hidden at random, and the query's mask always is."""
        painted = self(canvases, query_patches(canvases))[:, HALF:, HALF:]
        return painted.sigmoid() if self.design.logits else painted.clamp(0, 1)


def query_patches(canvases: Tensor) -> Tensor:
    hidden = canvases.new_zeros(len(canvases), TOKENS, TOKENS)
    hidden[:, TOKENS // 2 :, TOKENS // 2 :] = 1
    return hidden
