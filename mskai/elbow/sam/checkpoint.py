"""SAM ViT-B weights, from wherever they were saved."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from segment_anything import sam_model_registry
from segment_anything.modeling import Sam

from mskai.errors import InputError
from mskai.progress import Progress
from mskai.store.models import Model, resolve_model
from mskai.store.weights import load_weights

DEFAULT = "sam-vit-base"

# From the names in Hugging Face's transformers to those in segment-anything, in this order.
RENAMES = (
    (r"^vision_encoder", "image_encoder"),
    (r"^image_encoder\.layers", "image_encoder.blocks"),
    (r"patch_embed\.projection", "patch_embed.proj"),
    (r"neck\.conv1", "neck.0"),
    (r"neck\.layer_norm1", "neck.1"),
    (r"neck\.conv2", "neck.2"),
    (r"neck\.layer_norm2", "neck.3"),
    (r"^.*shared_(image_)?embedding.*", "prompt_encoder.pe_layer.positional_encoding_gaussian_matrix"),
    (r"\.point_embed\.", ".point_embeddings."),
    (r"mask_embed\.conv1", "mask_downscaling.0"),
    (r"mask_embed\.layer_norm1", "mask_downscaling.1"),
    (r"mask_embed\.conv2", "mask_downscaling.3"),
    (r"mask_embed\.layer_norm2", "mask_downscaling.4"),
    (r"mask_embed\.conv3", "mask_downscaling.6"),
    (r"upscale_conv1", "output_upscaling.0"),
    (r"upscale_layer_norm", "output_upscaling.1"),
    (r"upscale_conv2", "output_upscaling.3"),
    (r"layer_norm", "norm"),
    (r"(_mlps\.\d|_head)\.layers\.0", r"\1.layers.1"),
    (r"proj_in", "layers.0"),
    (r"proj_out", "layers.2"),
)


@dataclass(frozen=True)
class Checkpoint:
    network: Sam
    scaling: str
    description: dict[str, Any]
    """For the report."""


def load_checkpoint(model: str, scaling: str, progress: Progress) -> Checkpoint:
    """`model` is a name in the store, a model folder or a checkpoint file, and "" the default."""
    return checkpoint_of(resolve_model(model or DEFAULT, "elbow", progress), scaling, progress)


def checkpoint_of(source: Model, scaling: str, progress: Progress) -> Checkpoint:
    weights = load_weights(source.weights)
    if base := source.card.get("base"):  # a fine-tuned decoder stores only what changed
        weights = _renamed(load_weights(resolve_model(base, "elbow", progress).weights)) | weights
    if scaling == "auto":
        scaling = source.card["settings"]["scaling"]
    return Checkpoint(_network(_renamed(weights), source.weights), scaling, source.description | {"scaling": scaling})


def _renamed(weights: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    if not any(name.startswith("vision_encoder") for name in weights):
        return weights
    for pattern, replacement in RENAMES:
        weights = {re.sub(pattern, replacement, name): tensor for name, tensor in weights.items()}
    return weights


def _network(weights: dict[str, torch.Tensor], path: Path) -> Sam:
    with torch.device("meta"):  # random initial weights would take a second
        network = sam_model_registry["vit_b"]()
    try:
        network.load_state_dict({name: tensor.float() for name, tensor in weights.items()}, assign=True)
    except RuntimeError as error:
        raise InputError(f"{path.name} does not hold the weights of SAM ViT-B. Choose such a checkpoint.") from error
    del network.pixel_mean, network.pixel_std  # they are in no checkpoint, and `Segmenter` scales the input
    return network
