"""SAM on small pictures.

Stock SAM pads or stretches everything to 1024 x 1024, and the bones fill a tenth of that. Here the network is
given only the corner of its grid that a crop needs, with the matching part of its position embeddings.
"""

import numpy as np
import torch
from segment_anything.modeling import Sam
from torch import Tensor
from torch.nn import functional

from mskai.device import has_bfloat16, reduced_precision

PATCH = 16
GRID = 64
SAM_MEAN, SAM_DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


class Segmenter:
    def __init__(self, network: Sam, scaling: str, device: str) -> None:
        self.network, self.scaling, self.device = network.to(device).eval(), scaling, device

    def freeze_encoder(self) -> None:
        """Keep the large weights in the precision in which they are used, or each call would convert them anew."""
        self.network.image_encoder.requires_grad_(False)
        if has_bfloat16(self.device):
            for layer in self.network.image_encoder.modules():
                if isinstance(layer, torch.nn.Linear):
                    layer.bfloat16()

    @torch.no_grad()
    def masks(self, picture: np.ndarray, boxes: np.ndarray, zoom: float = 1) -> np.ndarray:
        """A mask for each box (x0, y0, x1, y1) in one 8-bit grey picture, which is enlarged by `zoom`."""
        size = tokens_for(np.array(picture.shape) * zoom)
        logits = self.decode(
            self.encode(picture[None], size)[0], boxes / np.tile(picture.shape[::-1], 2), picture.shape
        )
        return (logits > 0).cpu().numpy()

    def encode(self, pictures: np.ndarray, tokens: tuple[int, int]) -> Tensor:
        """Embeddings for grey pictures with values up to 255, each stretched over `tokens` patches."""
        grey = torch.as_tensor(pictures.astype(np.float32), device=self.device)[:, None]
        grey = functional.interpolate(grey, [PATCH * count for count in tokens], mode="bilinear", antialias=True)
        encoder = self.network.image_encoder
        parts = {"pos_embed": encoder.pos_embed[:, : tokens[0], : tokens[1]]}
        for number, block in enumerate(encoder.blocks):
            if not block.window_size:
                for axis, count in zip("hw", tokens, strict=True):
                    offsets = getattr(block.attn, f"rel_pos_{axis}")
                    parts[f"blocks.{number}.attn.rel_pos_{axis}"] = offsets[GRID - count : GRID + count - 1]
        with reduced_precision(self.device):
            return torch.func.functional_call(encoder, parts, self._scaled(grey)).float()

    def decode(self, embedding: Tensor, boxes: np.ndarray, shape: tuple[int, ...]) -> Tensor:
        """Logits at `shape` for each box, whose corners are shares of the picture's width and height."""
        rows, columns = embedding.shape[1:]
        prompts = self.network.prompt_encoder
        corners = torch.as_tensor(boxes * np.tile([columns, rows], 2) * PATCH, dtype=torch.float32, device=self.device)
        logits, _ = self.network.mask_decoder(
            image_embeddings=embedding[None],
            image_pe=prompts.pe_layer.forward_with_coords(self._centres(rows, columns), (GRID, GRID)).permute(2, 0, 1)[
                None
            ],
            sparse_prompt_embeddings=prompts(None, corners, None)[0],
            dense_prompt_embeddings=prompts.no_mask_embed.weight.reshape(1, -1, 1, 1),
            multimask_output=False,
        )
        return functional.interpolate(logits, shape, mode="bilinear")[:, 0]

    def _centres(self, rows: int, columns: int) -> Tensor:
        return torch.as_tensor(np.indices((columns, rows)).T + 0.5, dtype=torch.float32, device=self.device)

    def _scaled(self, grey: Tensor) -> Tensor:
        if self.scaling == "medsam":
            return (grey / 255).expand(-1, 3, -1, -1)
        mean, deviation = (grey.new_tensor(values).view(3, 1, 1) for values in (SAM_MEAN, SAM_DEVIATION))
        return (grey - mean) / deviation


def tokens_for(pixels: np.ndarray) -> tuple[int, int]:
    """The patches that cover a picture of about this size."""
    rows, columns = np.clip(np.round(pixels / PATCH), 2, GRID).astype(int).tolist()
    return rows, columns
