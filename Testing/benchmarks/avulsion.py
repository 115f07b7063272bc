"""The avulsion method on real bone with simulated fragments (UltraBones100k), and on real breast lesions
(BUS-UCLM), both CC BY 4.0. No elbow ultrasound and no real avulsion is at hand."""

import cv2
import numpy as np
import torch
from sklearn.metrics import roc_auc_score

from mskai.avulsion.contour import WIDTH, find_contour
from mskai.avulsion.method import examine
from mskai.avulsion.settings import AvulsionSettings
from mskai.io.sweeps import read_sweep
from mskai.stills import scaled
from mskai.workflows.avulsion_data import evaluate_folder
from Testing.benchmarks.measure import fastest, header, row, trained
from Testing.support.data import DATA

PICTURES = DATA / "ultrasound"


def pictures_in(folder):
    return [read_sweep(path).frames[0] for path in sorted(folder.iterdir())]


def patchcore(normals):
    """anomalib's, on ResNet-50 at 256 pixels. Returns a function from a picture to its score and map."""
    from anomalib.models.image.patchcore.torch_model import PatchcoreModel

    def tensor(picture):
        grey = torch.from_numpy(cv2.resize(picture, (256, 256), interpolation=cv2.INTER_AREA) / np.float32(255))
        return (grey[None, None] - torch.tensor([0.485, 0.456, 0.406])[:, None, None]) / torch.tensor(
            [0.229, 0.224, 0.225]
        )[:, None, None]

    torch.manual_seed(0)
    model = PatchcoreModel(["layer2", "layer3"], "resnet50").train()
    with torch.no_grad():
        features = torch.cat([model(tensor(picture)) for picture in normals])
    # Its default tenth of the patches, but drawn at random: the greedy coreset takes hours on a processor.
    model.memory_bank = features[torch.randperm(len(features))[: len(features) // 10]]

    @torch.no_grad()
    def look(picture):
        found = model.eval()(tensor(picture))
        return float(found.pred_score), cv2.resize(found.anomaly_map[0, 0].numpy(), picture.shape[::-1])

    return look


def ours(test, model):
    figures = evaluate_folder(test, None, AvulsionSettings(model=str(model))).figures
    return [figures[f"{level} AUC, {region}"].value for level in ("image", "pixel") for region in ("full", "bone")]


def accuracy():
    """Image and pixel AUC on the test sets, over the full picture and in the bone's region."""
    header("data", "method", "image", "image, region", "pixel", "pixel, region")
    models = {
        "bone": {
            "bundled": "",
            "paper preset, 4 minutes": trained(
                "paper", "avulsion", PICTURES / "bone/train", "--preset", "paper", "--max-minutes", 4
            ),
        },
        "breast": {"default training": trained("breast", "avulsion", PICTURES / "breast/train/normal")},
    }
    for data, own in models.items():
        test = PICTURES / data / "test"
        for name, model in own.items():
            row(data, name, *ours(test, model))
        normal, abnormal, masks = (pictures_in(test / part) for part in ("normal", "abnormal", "masks"))
        scores, maps = zip(
            *map(patchcore(pictures_in(PICTURES / data / "train" / "normal")), normal + abnormal), strict=True
        )
        pairs = [
            pair
            for pair in zip([*map(np.zeros_like, normal), *masks], maps, strict=True)
            if pair[0].shape == pair[1].shape
        ]
        truth, errors = (np.concatenate([one[::2, ::2].ravel() for one in kind]) for kind in zip(*pairs, strict=True))
        image = roc_auc_score([0] * len(normal) + [1] * len(abnormal), scores)
        row(data, "PatchCore", image, "", roc_auc_score(truth > 127, errors), "")


def buckled(picture, random):
    """The contour stays whole but rises in a narrow bump, as in a torus fracture."""
    contour, scale = find_contour(scaled(picture, WIDTH)), picture.shape[1] / WIDTH
    middle = int(len(contour.rows) * random.uniform(0.3, 0.7))
    rows, columns = np.indices(picture.shape, np.float32)
    near = ((columns - scale * contour.columns[middle]) / random.uniform(10, 18)) ** 2 + (
        (rows - scale * contour.rows[middle]) / 45
    ) ** 2
    return cv2.remap(
        picture, columns, (rows + random.uniform(12, 22) * np.exp(-near)).astype(np.float32), cv2.INTER_LINEAR
    )


def unseen_defect():
    """Image AUC of the bundled model on a kind of defect that training never saw, planted in normal test bone."""
    normal, random = pictures_in(PICTURES / "bone/test/normal"), np.random.default_rng(0)
    scores = [examine(picture[None]).scores[0] for picture in normal + [buckled(one, random) for one in normal]]
    header("defect", "image AUC", "normal pictures with a region to review")
    row(
        "buckle",
        roc_auc_score(np.repeat([0, 1], len(normal)), scores),
        np.mean([examine(one[None]).regions.any() for one in normal]),
    )


def speed():
    """Milliseconds for a warm still, from its pixels to its result."""
    picture, peer = (
        pictures_in(PICTURES / "bone/test/abnormal")[0],
        patchcore(pictures_in(PICTURES / "bone/train/normal")),
    )
    header("bundled", "PatchCore", "times faster")
    own, theirs = fastest(examine, picture[None])[1], fastest(peer, picture)[1]
    row(1000 * own, 1000 * theirs, theirs / own)
