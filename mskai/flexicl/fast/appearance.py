"""Learning what the annotated structures look like, and finding them in every frame."""

import numpy as np
import torch

from mskai.device import reduced_precision
from mskai.flexicl.fast.augment import Variations
from mskai.progress import Progress, tracked
from mskai.training.losses import dice_and_cross_entropy
from mskai.unet import SmallUNet

WIDTHS = (16, 24, 32, 48)
BATCH = 4
LEARNING_RATE = 1e-2
WARM_UP_STEPS = 20


class Appearance:
    def __init__(self, segments: int, device: str, seed: int, weights: dict[str, np.ndarray] | None = None) -> None:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self._network = SmallUNet(2, segments, WIDTHS)
        if weights:
            self._network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        self._network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._segments, self._device, self._seed = segments, device, seed

    @property
    def weights(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().contiguous().numpy() for name, tensor in self._network.state_dict().items()}

    def learn(self, frames: np.ndarray, masks: np.ndarray, steps: int, progress: Progress) -> None:
        """Train on 8-bit `frames` and their `masks` (frame, segment, row, column)."""
        variations = Variations(frames / np.float32(255), masks, self._seed)
        optimiser = torch.optim.AdamW(self._network.parameters(), betas=(0.9, 0.95), fused=True)
        self._network.train()
        for step in tracked(range(steps), "Learning from the annotations", progress):
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min((step + 1) / WARM_UP_STEPS, 1, 2 - 2 * step / steps)
            crops, depths, targets = map(np.stack, zip(*(variations.draw() for _ in range(BATCH)), strict=True))
            loss = dice_and_cross_entropy(self._logits(crops, depths), torch.from_numpy(targets).to(self._device))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()

    @torch.inference_mode()
    def find(self, frames: np.ndarray, progress: Progress) -> np.ndarray:
        """Probabilities from 0 to 255, as (segment, frame, row, column)."""
        self._network.eval()
        found = np.empty((self._segments, *frames.shape), np.uint8)
        depth = np.arange(frames.shape[1], dtype=np.float32)[:, None] / frames.shape[1]
        for start in tracked(range(0, len(frames), BATCH), "Looking at every frame", progress):
            batch = frames[start : start + BATCH] / np.float32(255)
            logits = self._logits(batch, np.broadcast_to(depth, batch.shape))
            found[:, start : start + BATCH] = (logits.sigmoid() * 255).round().byte().transpose(0, 1).cpu().numpy()
        return found

    def _logits(self, pictures: np.ndarray, depths: np.ndarray) -> torch.Tensor:
        # The square root opens up the dark greys, where vessel walls and the edges of shadows lie.
        features = np.stack([(np.sqrt(pictures) - 0.4) * 4, depths * 2 - 1], axis=-1, dtype=np.float32)
        with reduced_precision(self._device):
            return self._network(torch.from_numpy(features).permute(0, 3, 1, 2).to(self._device)).float()
