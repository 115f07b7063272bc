"""Writing weights, and reading them without ever running a pickle."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save

from mskai.errors import InputError
from mskai.store.cards import WEIGHTS, Card, write_card
from mskai.store.catalogue import sha256


def load_weights(path: Path) -> dict[str, torch.Tensor]:
    try:
        if path.suffix.lower() == ".safetensors":
            return load_file(path)
        saved = torch.load(path, map_location="cpu", weights_only=True)
        # Training scripts save the weights beside the optimiser's state, and some wrap the network for several GPUs.
        saved = next((saved[key] for key in ("model", "state_dict", "model_state_dict") if key in saved), saved)
        return {name.removeprefix("module."): tensor.detach() for name, tensor in saved.items()}
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(
            f"{path.name} cannot be read as weights: it is damaged, or it holds code as well, which is never run. "
            "Copy it again, or save only the network's state_dict."
        ) from error


def write_model(folder: Path, method: str, weights: dict[str, torch.Tensor], facts: Card) -> None:
    separate = {name: tensor.cpu().contiguous().clone() for name, tensor in weights.items()}  # some share memory
    (folder / WEIGHTS).write_bytes(save(separate))
    write_card(folder, method, facts | {"weights_sha256": sha256(folder / WEIGHTS)})
