"""The strain method on real muscle with simulated tears (Tim van der Zee, CC0), and its detector on real breast
lesions (BUS-UCLM, CC BY 4.0). No real strain is at hand."""

import copy
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import torch
from scipy import ndimage
from skimage.feature import hog
from skimage.transform import resize

from mskai.boxes import box_of
from mskai.progress import silent
from mskai.store.models import resolve_model
from mskai.strain.decision import LOWEST_CONFIDENCE
from mskai.strain.evaluation import Tally, detection_figures
from mskai.strain.method import compare
from mskai.strain.model import DETECTOR_SIDE, loaded
from mskai.strain.patches import JITTERS
from mskai.strain.settings import StrainSettings, StrainTraining
from mskai.training.loop import Schedule, fit
from mskai.training.run import Run
from mskai.workflows.strain_data import checked_pairs, evaluate_folder
from mskai.yolo import Detector, DetectorCourse
from Testing.benchmarks.avulsion import PICTURES, pictures_in
from Testing.benchmarks.measure import fastest, header, precisions, row, trained

MUSCLE = PICTURES / "muscle"


def two_stages(channels="pair"):
    return str(
        trained(f"two-stages-{channels}", "strain", MUSCLE / "train", "--max-minutes", 30, "--channels", channels)
    )


def accuracy():
    """At IoU 0.5 on the test pairs, and findings a pair on the same pairs without tears."""
    header("model", "precision", "recall", "F2", "mAP", "findings a healthy pair")
    choices = {"bundled": StrainSettings()} | {
        one: StrainSettings(model=two_stages(), decision=one) for one in ("detector", "cascade", "tuned", "fusion")
    }
    for name, settings in choices.items():
        torn, healthy = (evaluate_folder(MUSCLE / part, None, settings).figures for part in ("test", "test-healthy"))
        row(
            name,
            *(torn[one].value for one in ("precision", "recall", "F2", "mAP at IoU 0.5")),
            healthy["false findings a pair"].value,
        )


def across_subjects():
    """The bundled kind of model, trained on two healthy training subjects, on the planted tears of the other two.
    Its design and its threshold were chosen this way."""
    header("unseen subjects", "precision", "recall", "findings a healthy pair")
    for learnt, unseen in (("S[28]", "S[13]"), ("S[13]", "S[28]")):
        with tempfile.TemporaryDirectory() as name:
            folders = [Path(name) / part for part in ("learnt", "torn", "healthy")]
            for folder, part, subjects in zip(
                folders, ("train-healthy", "train", "train-healthy"), (learnt, unseen, unseen), strict=True
            ):
                folder.mkdir()
                for file in (MUSCLE / part).glob(f"{subjects}_*"):
                    shutil.copy(file, folder)
            model = trained(f"tear-map-{learnt[2:4]}", "strain", folders[0], "--preset", "healthy", "--held-out", 0)
            torn, healthy = (
                evaluate_folder(one, None, StrainSettings(model=str(model))).figures for one in folders[1:]
            )
        row(unseen, torn["precision"].value, torn["recall"].value, healthy["false findings a pair"].value)


def channels():
    """The paper's two readings of the verifier's input, on the training subject that was held out."""
    header("channels", "precision", "recall", "minutes of training")
    for one in ("pair", "hog"):
        card = json.loads(resolve_model(two_stages(one), "strain", silent).weights.with_name("card.json").read_bytes())
        row(one, card["results"]["precision"]["value"], card["results"]["recall"]["value"], card["training"]["minutes"])


def lesions_in(folder):
    examples = []
    for picture, mask in zip(pictures_in(folder / "abnormal"), pictures_in(folder / "masks"), strict=True):
        parts, count = ndimage.label(mask > 127)
        examples.append((picture, np.array([box_of(parts == part + 1) for part in range(count)])))
    return examples


def real_lesions():
    """The detector alone, trained as the quick preset trains it, on the breast lesions. Normal pictures count too."""
    run, empty = Run(StrainTraining()), np.empty((0, 4))
    learnt, unseen = (
        lesions_in(PICTURES / "breast" / part)
        + [(one, empty) for one in pictures_in(PICTURES / "breast" / part / "normal")[::step]]
        for part, step in (("train", 8), ("test", 1))
    )
    detector = Detector("yolov5n", DETECTOR_SIDE // 2)  # these pictures are small, and their lesions large
    fit(DetectorCourse(detector, learnt, 224, 8), Schedule(1000, 3e-3, 0.05), run, silent)
    finders = {
        "detector": lambda picture: detector.detect([picture], LOWEST_CONFIDENCE)[0],
        "bundled, which knows only muscle": loaded(resolve_model("muscle", "strain", silent), "cpu").network.regions,
    }
    header("", "mAP at IoU 0.5", "at 0.5 to 0.95")
    for name, find in finders.items():
        figures = detection_figures([Tally.of(*find(picture), boxes, "all") for picture, boxes in unseen])
        row(name, figures["mAP at IoU 0.5"].value, figures["mAP at IoU 0.5 to 0.95"].value)


def stock_pipeline(model):
    """ultralytics' predict, scikit-image's HOG, and one call of the verifier for each doubtful candidate."""
    from ultralytics import YOLO

    yolo = YOLO("yolov5n.yaml")
    yolo.model = copy.deepcopy(model.detector.network).to(memory_format=torch.contiguous_format)
    yolo.model.args = dict(vars(yolo.model.args))

    def patch(picture, box):
        x0, y0, x1, y1 = np.clip(
            box + 0.3 * np.tile(box[2:] - box[:2], 2) * (-1, -1, 1, 1),
            0,
            [*(np.array(picture.shape[::-1]) - 4), 9999, 9999],
        ).astype(int)
        return resize(picture[y0 : max(y1, y0 + 4), x0 : max(x1, x0 + 4)], (128, 128)).astype(np.float32)

    @torch.inference_mode()
    def run(pictures):
        for own, other in (pictures, pictures[::-1]):
            found = yolo.predict(own[..., None], imgsz=DETECTOR_SIDE, conf=0.01, iou=0.45, verbose=False)[0].boxes
            for box in found.xyxy[found.conf < 0.2].numpy():
                patches = [patch(own, box), *(patch(other, box + np.tile(shift, 2)) for shift in JITTERS)]
                descriptors = np.array([hog(one, cells_per_block=(2, 2)) for one in patches])
                best = 1 + np.linalg.norm(descriptors[1:] - descriptors[0], axis=1).argmin()
                model.verifier(np.array([[patches[0], patches[best]]]))

    return run


def speed():
    """Mean milliseconds for a warm pair, from its pixels to its findings, over six test pairs."""
    pairs = [pair.pictures for pair in checked_pairs(MUSCLE / "test", silent)[::3]]
    stock = stock_pipeline(loaded(resolve_model(two_stages(), "strain", silent), "cpu"))
    runs = (
        lambda pair: compare(*pair),
        lambda pair: compare(*pair, StrainSettings(model=two_stages(), device="cpu")),
        stock,
    )
    header("", "bundled", "two stages", "stock", "times faster")
    for precision in precisions():
        times = 1000 * np.mean([[fastest(run, pair)[1] for run in runs] for pair in pairs], axis=0)
        row(precision, *times, times[2] / times[1])
