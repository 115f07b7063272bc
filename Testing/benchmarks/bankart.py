"""The Bankart method on this project's own simulated shoulders. It proves the pipeline, not clinical accuracy."""

import functools
import tempfile
from pathlib import Path

import numpy as np
import torch

from mskai.bankart.ensemble import figures_of
from mskai.bankart.method import classify
from mskai.bankart.model import imagenet, loaded, reader_name
from mskai.bankart.networks import swin
from mskai.bankart.settings import BankartSettings
from mskai.bankart.slices import cropped
from mskai.geometry import Volume
from mskai.phantoms.shoulder import shoulder_study
from mskai.progress import silent
from mskai.store.models import resolve_model
from Testing.benchmarks.measure import command, fastest, header, precisions, row, trained
from Testing.support.files import write_studies

TRAINING, TEST = range(120), range(1000, 1060)
ON_THE_LESION_MM = 8


def learning():
    """Default training on 120 studies as DICOM, measured on 60 others; then the same with the labels shuffled."""
    header("labels", "minutes", "AUC", "axial", "coronal", "sagittal", "saliency peak on the lesion")
    studies, labels = [shoulder_study(bool(seed % 2), seed) for seed in TEST], [seed % 2 for seed in TEST]
    with tempfile.TemporaryDirectory() as name:
        data = write_studies(Path(name) / "data", TRAINING)
        for kind in ("true", "shuffled"):
            seconds, _ = command("bankart", "train", data, "-o", model := Path(name) / kind, "--max-minutes", 30)
            results = [classify(study, BankartSettings(model=str(model))) for study, _ in studies]
            figures = figures_of([one.views for one in results], labels, list(map(str, TEST)), [None] * len(TEST))
            peaks = [max(result.readings, key=lambda one: one.probability).peaks()[0] for result in results]
            hits = [
                np.linalg.norm(peak - site) < ON_THE_LESION_MM for peak, (_, site) in zip(peaks, studies, strict=True)
            ]
            row(kind, seconds / 60, *(one.value for one in figures.values()), np.mean(hits[1::2]))
            shuffled = np.random.default_rng(0).permutation([seed % 2 for seed in TRAINING])
            (data / "labels.csv").write_text(
                "study,label\n" + "".join(f"{seed},{shuffled[seed]}\n" for seed in TRAINING)
            )


@torch.inference_mode()
def stock(network, model, study):
    """timm as it comes, in float32, with the same head on the same stage's features."""
    probabilities = []
    for series, volume in study:
        slices = torch.from_numpy(model.scaled(cropped(series, volume, True).voxels, series.weighting))
        _, (stage,) = network.forward_intermediates(slices[:, None].expand(-1, 3, -1, -1), indices=[1])
        features = network.layers[2].downsample(stage.permute(0, 2, 3, 1))
        probabilities.append(float(model.readers[reader_name("standard", series.view)](features)[0].sigmoid()))
    return probabilities


@functools.cache
def small_model():
    """A default model from little training, since its speed does not depend on that."""
    with tempfile.TemporaryDirectory() as name:
        return trained("bankart-small", "bankart", write_studies(Path(name), range(10)), "--steps", 100)


def speed():
    """A warm study of four series of 24 slices with a default model, against timm's whole Swin in float32."""
    study = [
        (series, Volume(one.voxels.repeat(2, axis=0), one.geometry)) for series, one in shoulder_study(True, 1001)[0]
    ]
    study.append(study[0])
    header("", "s", "stock, s", "times faster", "largest difference in probability")
    model = str(small_model())
    network, source = swin(imagenet(silent)).eval(), resolve_model(model, "bankart", silent)
    theirs, stock_seconds = fastest(stock, network, loaded(source, "cpu"), study)
    for name in precisions():
        result, seconds = fastest(classify, study, BankartSettings(model=model, device="cpu"))
        difference = max(abs(one.probability - other) for one, other in zip(result.readings, theirs, strict=True))
        row(name, seconds, stock_seconds, stock_seconds / seconds, difference)
