"""A U-Net that is small enough to be trained on two cores."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional


def _convolution(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding=1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class SmallUNet(nn.Module):
    """Pictures of any size in, logits out.

    No layer runs at the input's resolution, which would double the cost. The head restores it by predicting
    2 x 2 pixels at a time.
    """

    def __init__(self, inputs: int, outputs: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        stem = nn.Sequential(_convolution(inputs, widths[0], stride=2, kernel=4), _convolution(widths[0], widths[0]))
        levels = list(pairwise(widths))
        self.down = nn.ModuleList(
            [
                stem,
                *(
                    nn.Sequential(_convolution(fine, coarse, 2), _convolution(coarse, coarse))
                    for fine, coarse in levels
                ),
            ]
        )
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in reversed(levels))
        self.up = nn.ModuleList(_convolution(fine, fine) for fine, _ in reversed(levels))
        self.head = nn.Conv2d(widths[0], 4 * outputs, 1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias, -2.0)  # most pixels are background

    def forward(self, features: Tensor) -> Tensor:
        skips, (rows, columns) = [], features.shape[2:]
        if rows % 2 or columns % 2:  # filling up any further would add an edge that training never showed
            features = functional.pad(features, (0, columns % 2, 0, rows % 2), "replicate")
        for level in self.down:
            features = level(features)
            skips.append(features)
        for narrow, up, skip in zip(self.narrow, self.up, skips[-2::-1], strict=True):
            doubled = functional.interpolate(narrow(features), scale_factor=2)
            features = up(skip + doubled[..., : skip.shape[2], : skip.shape[3]])
        return functional.pixel_shuffle(self.head(features), 2)[..., :rows, :columns]
