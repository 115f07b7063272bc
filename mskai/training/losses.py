import torch
from torch.nn import functional


def dice_and_cross_entropy(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """For (batch, mask, row, column), with Dice over the batch. MONAI has it too, but takes five seconds to import."""
    found, over_batch = logits.sigmoid(), (0, 2, 3)
    overlap = (2 * (found * targets).sum(over_batch) + 1) / ((found + targets).sum(over_batch) + 1)
    return functional.binary_cross_entropy_with_logits(logits, targets) + 1 - overlap.mean()
