import pytest
import torch

from mskai.device import choose_device
from mskai.errors import InputError


def test_a_card_without_kernels_gives_way_to_the_cpu_and_says_why(monkeypatch):
    def no_kernel(*sizes, device):
        raise RuntimeError("CUDA error: no kernel image is available\nand much more")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch, "ones", no_kernel)
    assert str(choose_device()) == "cpu (cuda failed: CUDA error: no kernel image is available)"
    with pytest.raises(InputError, match="no kernel image"):
        choose_device("cuda")
