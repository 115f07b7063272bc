"""The elbow on CTs simulated from BodyParts3D's bones (CC BY-SA 2.1 Japan). No real elbow volume is at hand."""

import tempfile
from pathlib import Path

import numpy as np
from scipy import ndimage

from mskai.elbow.bones import LONG_BONES
from mskai.elbow.evaluation import compare
from mskai.elbow.method import reconstruct
from mskai.elbow.sam.checkpoint import load_checkpoint
from mskai.geometry import Geometry, Volume, bounding_box
from mskai.io.itk_files import write_volume
from mskai.io.seg_nrrd import read_segmentation
from mskai.metrics import iou
from mskai.progress import silent
from Testing.benchmarks.measure import command, header, row, timed
from Testing.support.data import DATA, SIMULATED_ELBOWS, simulated_elbow
from Testing.support.files import slices_of, write_dicom

STOCK_SLICES = 3  # of each scan


def by_bone(values):
    return " / ".join(f"{value:.3f}" for value in values)


def threshold_and_fill(ct, truth):
    """The usual recipe. It is told which bone each voxel is nearest to, which it cannot find out itself."""
    box = bounding_box(truth.voxels, 6)
    bone = np.stack([ndimage.binary_fill_holes(plane > 300) for plane in ct.voxels[box]])
    labels, known = np.zeros_like(truth.voxels), truth.voxels[box]
    distance, nearest = ndimage.distance_transform_edt(known == 0, return_indices=True)
    labels[box] = bone * (distance < 5) * known[tuple(nearest)]
    return labels


def thick_slices(ct, truth, millimetres=2):
    """Each slice is the mean of the thin ones that it overlaps."""
    count = round(millimetres / ct.geometry.spacing[0] * 2)  # in half slices
    box = bounding_box(truth.voxels, 40)
    ct, truth = ct.cropped(box), truth.cropped(box)
    voxels, labels = (one.voxels.repeat(2, axis=0)[: 2 * len(one.voxels) // count * count] for one in (ct, truth))
    geometry = Geometry(ct.geometry.steps * [[count / 2], [1], [1]], ct.geometry.origin)
    means = voxels.reshape(-1, count, *voxels.shape[1:]).mean(axis=1).astype(np.int16)
    return Volume(means, geometry), Volume(labels[count // 2 :: count], geometry)


def fractured(ct, truth):
    """The humerus's shaft is cut at a slant, 45 mm from the forearm, and moved 4 mm along and 3 mm across."""
    humerus = np.argwhere(truth.voxels == 1)
    points, forearm = (ct.geometry.to_patient(one) for one in (humerus, np.argwhere(truth.voxels > 1)[::500]))
    joint = points[::50][np.linalg.norm(points[::50, None] - forearm, axis=2).min(axis=1).argmin()]
    away = (points.mean(axis=0) - joint) / np.linalg.norm(points.mean(axis=0) - joint)
    across = np.cross(away, [0, 1, 0])
    piece = np.zeros(truth.voxels.shape, bool)
    piece[tuple(np.argwhere(ndimage.binary_dilation(truth.voxels == 1, iterations=2)).T)] = True
    piece[piece] = (ct.geometry.to_patient(np.argwhere(piece)) - joint) @ (away + 0.3 * across) > 45
    shift = np.rint((4 * away + 3 * across) @ np.linalg.inv(ct.geometry.steps)).astype(int)
    targets = np.argwhere(piece) + shift
    inside = np.all((targets >= 0) & (targets < piece.shape), axis=1)
    moved = []
    for volume, filling in ((ct, np.random.default_rng(0).normal(50, 20, piece.sum())), (truth, 0)):
        moved.append(Volume(volume.voxels.copy(), volume.geometry))
        moved[-1].voxels[piece] = filling
        moved[-1].voxels[tuple(targets[inside].T)] = volume.voxels[piece][inside]
    return moved


def accuracy():
    """The fast engine, as humerus / ulna / radius. Surface errors are in millimetres."""
    header("scan", "3D IoU", "mean error", "largest error", "IoU, 2 mm slices", "IoU, fracture", "threshold and fill")
    for name in SIMULATED_ELBOWS:
        ct, truth = simulated_elbow(name)
        scores = compare(reconstruct(ct).masks.layers[0], truth).values()
        cells = [by_bone(one[key] for one in scores) for key in ("iou", "surface_mean_mm", "surface_max_mm")]
        pairs = [
            (reconstruct(hard).masks.layers[0], true.voxels)
            for hard, true in (thick_slices(ct, truth), fractured(ct, truth))
        ]
        pairs.append((threshold_and_fill(ct, truth), truth.voxels))
        row(name, *cells, *(by_bone(iou(found == bone, true == bone) for bone in LONG_BONES) for found, true in pairs))


def speed():
    """The whole fast command, cold. The long scan is the first one resampled to 1,000 slices, as DICOM."""
    header("scan", "s", "GB")
    with tempfile.TemporaryDirectory() as name:
        folder, ct = Path(name), simulated_elbow("flexed-left")[0]
        for scan in SIMULATED_ELBOWS:
            row(scan, *command("elbow", "run", DATA / "ct" / "elbow-simulated" / f"{scan}.nrrd", "-o", folder / scan))
        positions = np.linspace(0, len(ct.voxels) - 1, 1000)
        voxels = np.stack(
            [ct.voxels[int(at)] * (1 - at % 1) + ct.voxels[int(np.ceil(at))] * (at % 1) for at in positions],
            dtype=np.int16,
            casting="unsafe",
        )
        long = Volume(voxels.clip(-1024), Geometry(ct.geometry.steps * [[positions[1]], [1], [1]], ct.geometry.origin))
        row(
            "512 x 512 x 1000",
            *command("elbow", "run", write_dicom(folder / "long", slices_of(long)), "-o", folder / "out"),
        )


def stock_sam():
    from segment_anything import SamPredictor, sam_model_registry

    network = sam_model_registry["vit_b"]()
    network.load_state_dict(load_checkpoint("", "auto", silent).network.state_dict())
    predictor = SamPredictor(network.eval())

    def segment(plane, truth):
        predictor.set_image(np.dstack([np.interp(plane, (-450, 1050), (0, 255)).astype(np.uint8)] * 3))
        labels = np.zeros_like(truth)
        for bone in np.unique(truth[truth > 0]):
            y, x = bounding_box(truth == bone)
            mask = predictor.predict(box=np.array([x.start, y.start, x.stop, y.stop]), multimask_output=False)[0][0]
            labels[ndimage.binary_fill_holes(mask)] = bone
        return labels

    return segment


def slice_ious(found, truth):
    return [
        iou(one == bone, true == bone)
        for one, true in zip(found, truth, strict=True)
        for bone in np.unique(true[true > 0])
    ]


def sam():
    """The whole sam command against stock SAM ViT-B with perfect boxes, whose time is scaled up from a few slices."""
    header("scan", "s", "stock, s", "times faster", "median slice IoU", "on stock's slices", "stock")
    stock = stock_sam()
    for name in SIMULATED_ELBOWS:
        ct, truth = simulated_elbow(name)
        with tempfile.TemporaryDirectory() as folder:
            path = write_volume(Path(folder) / "ct.nrrd", ct)
            seconds, _ = command("elbow", "run", path, "-o", folder, "--engine", "sam")
            ours = read_segmentation(Path(folder) / "bones.seg.nrrd").layers[0]
        bony = np.flatnonzero(truth.voxels.any(axis=(1, 2)))
        some = bony[((np.arange(STOCK_SLICES) + 0.5) * len(bony) / STOCK_SLICES).astype(int)]
        theirs, spent = timed(list, map(stock, ct.voxels[some], truth.voxels[some]))
        pairs = (ours, truth.voxels), (ours[some], truth.voxels[some]), (theirs, truth.voxels[some])
        whole = spent * len(bony) / len(some)
        row(name, seconds, whole, whole / seconds, *(np.median(slice_ious(*pair)) for pair in pairs))
