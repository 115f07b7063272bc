"""FlexICL on real sweeps: UltraBones100k and Mendeley Data d4xt63mgjm, both CC BY 4.0."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.stats import spearmanr

from mskai.flexicl.method import propagate
from mskai.metrics import dice
from mskai.sweep import Sweep
from Testing.benchmarks import flexicl_peers as peers
from Testing.benchmarks.measure import command, header, row, timed
from Testing.support.data import annotations, labelled_sweep

CAROTIDS = [(f"carotid-{number:02}", "artery") for number in range(1, 11)]
COLUMNS = {"fibula surface": [("fibula", "surface")], "fibula section": [("fibula", "section")], "carotid": CAROTIDS}
SAM2_SUBSET = [
    ("fibula", "surface", slice(10, 51), 0),
    (*CAROTIDS[0], slice(None), 10),
    (*CAROTIDS[7], slice(None), 10),
]


def scores(found, truth, annotated):
    """Dice on each frame that is not annotated and holds the structure."""
    return {n: dice(found[n], truth[n]) for n in range(len(truth)) if n not in annotated and truth[n].any()}


def mean_dice(found, truth, annotated):
    return float(np.mean(list(scores(found, truth, annotated).values())))


def every_twentieth(truth, first=10):
    return {frame: truth[frame] for frame in range(first, len(truth), 20)}


def fast(frames, masks):
    truth = np.zeros(frames.shape, bool)
    truth[list(masks)] = list(masks.values())
    return propagate(Sweep(frames), annotations(truth, list(masks))).masks.layers[0] > 0


def accuracy():
    """Mean Dice with frames 10, 30, 50... annotated, and seconds a frame on the fibula through the Python API."""
    header("", *COLUMNS, "s a frame")
    for method in (fast, peers.optical_flow, peers.fill_between_slices):
        means, paces = [], []
        for cases in COLUMNS.values():
            clips = []
            for sweep, truth in (labelled_sweep(*case) for case in cases):
                found, seconds = timed(method, sweep.frames, every_twentieth(truth))
                clips.append(mean_dice(found, truth, every_twentieth(truth)))
                paces.append(seconds / len(truth))
            means.append(float(np.mean(clips)))
        row(method.__name__, *means, paces[1])


def run_twice(frames, truth):
    """Seconds and gigabytes of the whole command, and of a rerun after one correction."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for kind, pictures in (("frames", dict(enumerate(frames))), ("masks", every_twentieth(truth))):
            (folder / kind).mkdir()
            for frame, picture in pictures.items():
                Image.fromarray(picture).save(folder / kind / f"{frame}.png", compress_level=1)
        arguments = "flexicl", "run", folder / "frames", "--masks", folder / "masks", "-o", folder / "out"
        first = command(*arguments)
        Image.fromarray(truth[100]).save(folder / "masks" / "100.png")
        return *first, *command(*arguments, "--overwrite")


def speed():
    """The whole command on the 216-frame fibula sweep, cold."""
    sweep, truth = labelled_sweep("fibula", "surface")
    header("first run, s", "GB", "rerun, s", "GB")
    row(*run_twice(sweep.frames, truth))


def scaling():
    """The whole command on the fibula sweep played forwards and backwards, with every twentieth frame annotated."""
    sweep, truth = labelled_sweep("fibula", "surface")
    header("frames", "first run, s", "GB", "rerun, s", "GB")
    for count in (500, 2000):
        order = np.pad(np.arange(len(truth)), (0, count - len(truth)), "reflect")
        row(count, *run_twice(sweep.frames[order], truth[order]))


def against_sam2():
    """Mean Dice on 101 frames, and how much longer SAM 2.1 tiny takes than the whole command on 216 frames."""
    header("clip", "fast", "SAM 2.1 tiny", "SAM's s a frame")
    paces = []
    for name, structure, part, first in SAM2_SUBSET:
        sweep, truth = labelled_sweep(name, structure)
        frames, truth, masks = sweep.frames[part], truth[part], every_twentieth(truth[part], first)
        theirs, seconds = timed(peers.sam2, frames, masks)
        paces.append(seconds / len(frames))
        row(name, mean_dice(fast(frames, masks), truth, masks), mean_dice(theirs, truth, masks), paces[-1])
    sweep, truth = labelled_sweep("fibula", "surface")
    ours = run_twice(sweep.frames, truth)[0]
    print(f"\nThe command took {ours:.1f} s: {np.mean(paces) * len(truth) / ours:.0f} times faster.")


def suggestions():
    """Mean Dice after starting from one middle frame and following the suggestions, against even spacing at the
    same count, on the frames that neither annotated; and the rank correlation of confidence with Dice."""
    header("sweep", "annotations", "suggested", "evenly spaced", "correlation")
    for case, count in [(("fibula", "surface"), 11), *((one, 3) for one in CAROTIDS[:3])]:
        sweep, truth = labelled_sweep(*case)
        chosen = [len(truth) // 2]
        followed = propagate(sweep, annotations(truth, chosen))
        while len(chosen) < count:
            chosen.append(followed.suggested_frame)
            followed = propagate(sweep, annotations(truth, chosen), earlier=followed.memory)
        spaced = ((np.arange(count) + 0.5) * len(truth) / count).astype(int).tolist()
        even = propagate(sweep, annotations(truth, spaced))
        ours, theirs = (scores(run.masks.layers[0] > 0, truth, chosen + spaced) for run in (followed, even))
        correlation = spearmanr(even.confidence[list(theirs)], list(theirs.values())).statistic
        row(" ".join(case), count, np.mean(list(ours.values())), np.mean(list(theirs.values())), correlation)
