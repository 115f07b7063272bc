"""What reads one series. Each reader gives a logit, and the evidence for it at each place of each slice."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from mskai.device import reduced_precision

SWIN = "swin-tiny"
GRID = 14
DECIDING_PLACES = 2
TEMPLATES_A_SERIES = 12
SLICES_AT_ONCE = 4  # more would no longer fit the processor's cache


def swin(weights: dict[str, Tensor] | None = None) -> Any:
    network = timm.create_model("swin_tiny_patch4_window7_224", num_classes=0)
    if weights:
        current = timm.models.swin_transformer.checkpoint_filter_fn(weights, network)
        network.load_state_dict({name: one for name, one in current.items() if not name.startswith("head")})
    return network


class WholeSwin(nn.Module):
    """The paper's: Swin on each slice, the highest value of each feature over the slices, and a linear head."""

    def __init__(self, weights: dict[str, Tensor] | None = None) -> None:
        super().__init__()
        self.model, self.classifier = swin(weights), nn.Linear(768, 1)

    def forward(self, slices: Tensor) -> tuple[Tensor, Tensor]:
        with reduced_precision(str(slices.device)):
            parts = [
                self.model.forward_features(part[:, None].expand(-1, 3, -1, -1))
                for part in slices.split(SLICES_AT_ONCE)
            ]
        features = torch.cat(parts).float()
        highest, chosen = features.mean(dim=(1, 2)).max(dim=0)
        # A slice speaks through the features for which it was chosen.
        weights = functional.one_hot(chosen, len(features)).T * self.classifier.weight
        return self.classifier(functional.dropout(highest, 0.1, self.training))[0], torch.einsum(
            "srck,sk->src", features, weights
        )


class EarlySwin(nn.Module):
    """Swin's first two stages, frozen. A labral tear is a few pixels wide, and the later stages lose it."""

    width = 384

    def __init__(self, weights: dict[str, Tensor] | None = None) -> None:
        super().__init__()
        whole = swin(weights)
        self.stages = nn.Sequential(whole.patch_embed, *whole.layers[:2], whole.layers[2].downsample)

    @torch.no_grad()
    def forward(self, slices: Tensor) -> Tensor:
        with reduced_precision(str(slices.device)):
            return torch.cat(
                [self.stages(part[:, None].expand(-1, 3, -1, -1)) for part in slices.split(SLICES_AT_ONCE)]
            )


class Filters(nn.Module):
    """In place of Swin where nothing may be downloaded: the extremes of a few band-pass filters."""

    width = 8

    def forward(self, slices: Tensor) -> Tensor:
        halved = functional.avg_pool2d(slices[:, None], 2)
        blurs = [functional.avg_pool2d(halved, side, 1, side // 2, count_include_pad=False) for side in (1, 3, 7, 13)]
        bands = torch.cat([blurs[1], *(fine - coarse for fine, coarse in pairwise(blurs))], dim=1)
        return functional.adaptive_max_pool2d(torch.cat([bands, -bands], dim=1), GRID).permute(0, 2, 3, 1)


class Head(nn.Module):
    """A linear score for each place of each slice, from its frozen features. The highest ones decide."""

    mean: Tensor
    whitening: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("whitening", torch.eye(width))
        self.direction, self.bias = nn.Parameter(torch.zeros(width)), nn.Parameter(torch.zeros(()))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        weights = self.whitening @ self.direction  # far cheaper than whitening the features
        evidence = features.float() @ weights - self.mean @ weights + self.bias
        return evidence.flatten().topk(DECIDING_PLACES).values.mean(), evidence

    @torch.no_grad()
    def start_from(self, series: Sequence[Tensor], labels: Tensor) -> None:
        """A lesion is one place in thousands, so gradients from a random start find nothing. Instead, try the most
        unusual places of the positive series as templates, and start from those that tell the classes apart."""
        places = [one.flatten(0, 2) for one in series]
        sample = torch.cat([one[:: 1 + len(one) * len(places) // 50_000] for one in places]).float()
        variances, axes = torch.linalg.eigh(sample.T.cov())
        self.mean[:], self.whitening[:] = sample.mean(dim=0), axes / (variances + 0.01 * variances.mean()).sqrt()

        positives = [one for one, label in zip(places, labels, strict=True) if label]
        whitened = ((one.float() - self.mean) @ self.whitening for one in positives[:: 1 + len(positives) // 64])
        templates = functional.normalize(
            torch.cat([one[one.norm(dim=1).topk(TEMPLATES_A_SERIES).indices] for one in whitened])
        )
        for _ in range(3):
            weights = self.whitening @ templates.T
            responses, where = map(
                torch.stack, zip(*((one.float() @ weights).max(dim=0) for one in places), strict=True)
            )
            # As ranks, so that a template's own series cannot carry it.
            ranks = responses.argsort(dim=0).argsort(dim=0).float()
            best = (
                (ranks[labels == 1].mean(dim=0) - ranks[labels == 0].mean(dim=0))
                .topk(max(len(templates) // 8, 1))
                .indices
            )
            matches = torch.stack(
                [one[at[best]] for one, at, label in zip(places, where, labels, strict=True) if label]
            )
            templates = functional.normalize((matches.float().mean(dim=0) - self.mean) @ self.whitening)
        self.direction[:] = templates[0]
        logits = torch.stack([self(one)[0] for one in series])
        self.direction.div_(spread := logits.std().clamp(min=1e-3) / 2)
        self.bias.sub_(logits.mean() / spread)


def from_torchvision(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """The authors' checkpoint under the names of `WholeSwin`. The two libraries' Swins compute the same."""
    renames = (
        (r"features\.0\.0", "patch_embed.proj"),
        (r"features\.0\.2", "patch_embed.norm"),
        (r"features\.([1357])", lambda match: f"layers.{int(match[1]) // 2}.blocks"),
        (r"features\.([246])", lambda match: f"layers.{int(match[1]) // 2}.downsample"),
        (r"mlp\.0", "mlp.fc1"),
        (r"mlp\.3", "mlp.fc2"),
    )
    for pattern, replacement in renames:
        weights = {re.sub(pattern, replacement, name): one for name, one in weights.items()}
    return {name: one for name, one in weights.items() if "relative_position_index" not in name}
