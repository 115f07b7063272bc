"""A U-Net that is small enough to learn a structure in seconds on two cores."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional

WIDTHS = (16, 24, 32, 48)


def _convolution(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding=1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class SmallUNet(nn.Module):
    """Brightness and depth in, one logit for each segment out.

    No layer runs at the input's resolution, which would double the cost. The head restores it by predicting
    2 x 2 pixels at a time.
    """

    def __init__(self, segments: int) -> None:
        super().__init__()
        stem = nn.Sequential(_convolution(2, WIDTHS[0], stride=2, kernel=4), _convolution(WIDTHS[0], WIDTHS[0]))
        levels = list(pairwise(WIDTHS))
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
        self.head = nn.Conv2d(WIDTHS[0], 4 * segments, 1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias, -2.0)  # most pixels are background

    def forward(self, features: Tensor) -> Tensor:
        skips = []
        for level in self.down:
            features = level(features)
            skips.append(features)
        for narrow, up, skip in zip(self.narrow, self.up, skips[-2::-1], strict=True):
            features = up(skip + functional.interpolate(narrow(features), scale_factor=2))
        return functional.pixel_shuffle(self.head(features), 2)
