"""Training through the command line, and what the models then reach."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from mskai.elbow.evaluation import compare
from mskai.elbow.method import reconstruct
from mskai.elbow.settings import ElbowSettings
from mskai.flexicl.method import propagate
from mskai.flexicl.settings import FlexICLSettings
from mskai.geometry import Volume
from mskai.io.itk_files import write_volume
from mskai.phantoms.elbow import ElbowPhantom
from Testing.benchmarks.elbow import by_bone
from Testing.benchmarks.flexicl import every_twentieth, mean_dice
from Testing.benchmarks.measure import command, header, row
from Testing.support.data import SIMULATED_ELBOWS, annotations, labelled_sweep, simulated_elbow


def vit():
    """`flexicl train --max-minutes 10` on the real fibula sweep's 11 annotated frames, and Dice on the other frames."""
    sweep, truth = labelled_sweep("fibula", "section")
    masks = every_twentieth(truth)
    with tempfile.TemporaryDirectory() as name:
        data, model = Path(name) / "data", Path(name) / "model"
        for kind, pictures in (("frames", {frame: sweep.frames[frame] for frame in masks}), ("masks", masks)):
            (data / "fibula" / kind).mkdir(parents=True)
            for frame, picture in pictures.items():
                Image.fromarray(picture).save(data / "fibula" / kind / f"{frame}.png")
        seconds, _ = command("flexicl", "train", data, "-o", model, "--max-minutes", 10)
        result = propagate(
            sweep, annotations(truth, list(masks)), settings=FlexICLSettings(engine="vit", model=str(model))
        )
    copied = truth[[min(masks, key=lambda one: abs(one - frame)) for frame in range(len(truth))]]
    header("minutes", "vit", "copying the nearest mask")
    row(seconds / 60, mean_dice(result.masks.layers[0] > 0, truth, masks), mean_dice(copied, truth, masks))


def varied_elbows(folder, count):
    random = np.random.default_rng(0)
    for number in range(count):
        pixel_mm = random.uniform(0.38, 0.6)
        ct, labels = ElbowPhantom(
            side=random.choice(["left", "right"]),
            angle=random.uniform(80, 180),
            turn=tuple(random.uniform((-35, -35, 0), (35, 35, 360))),
            scale=random.uniform(0.8, 1.1),
            gap=random.uniform(0.6, 2),
            density=random.uniform(0.45, 1.1),
            spacing=(0.8, pixel_mm, pixel_mm),
            noise=random.uniform(10, 40),
            seed=number,
        ).scan()
        write_volume(folder / f"p{number}.nrrd", ct)
        write_volume(folder / f"p{number}-labels.nrrd", Volume(labels, ct.geometry))


def sam():
    """`elbow train` on 12 of this project's phantoms, then median slice IoU on the CTs simulated from BodyParts3D."""
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as model:
        varied_elbows(Path(data), 12)
        print(f"Training took {command('elbow', 'train', data, '-o', model)[0] / 60:.1f} minutes.\n")
        header("scan", "humerus / ulna / radius", "warnings")
        for name in SIMULATED_ELBOWS:
            ct, truth = simulated_elbow(name)
            result = reconstruct(ct, settings=ElbowSettings(engine="sam", model=model))
            scores = compare(result.masks.layers[0], truth).values()
            row(name, by_bone(one["slice_iou_median"] for one in scores), " ".join(result.warnings))
