"""A one-class YOLO detector. The networks and their loss are ultralytics' (AGPL-3.0), which is an optional extra.

Its trainer and its checkpoints are not used, so nothing is unpickled, downloaded or reported.
"""

import importlib
import math
import os
import re
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torchvision.ops import box_convert, nms

from mskai.augment import random_view, relit
from mskai.boxes import clipped, moved, rescaled
from mskai.device import reduced_precision
from mskai.errors import InputError
from mskai.places import home
from mskai.training.loop import Course

STRIDE = 32
SAME_OBJECT_IOU = 0.45
MOST_BOXES = 100


def _import_ultralytics() -> None:
    """Offline and with settings of its own. Left alone, it limits OpenCV and all later processes to one thread."""
    (settings_folder := home() / "ultralytics").mkdir(parents=True, exist_ok=True)
    os.environ.update(
        YOLO_CONFIG_DIR=str(settings_folder), YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false"
    )
    os.environ.setdefault("OMP_NUM_THREADS", str(torch.get_num_threads()))
    threads = cv2.getNumThreads()
    importlib.import_module("ultralytics")
    cv2.setNumThreads(threads)


class Detector(nn.Module):
    def __init__(self, architecture: str, side: int) -> None:
        """`architecture` is one of ultralytics', such as yolov5n or yolov8s. Pictures are scaled to fit `side`."""
        super().__init__()
        _import_ultralytics()
        from ultralytics.cfg import get_cfg
        from ultralytics.nn.tasks import DetectionModel

        try:
            if not re.fullmatch(r"yolo[\w-]+", architecture):  # a card must not name a file or an address
                raise FileNotFoundError(architecture)
            self.network = DetectionModel(f"{architecture}.yaml", ch=1, nc=1, verbose=False)
        except FileNotFoundError as error:
            raise InputError(f"ultralytics has no detector {architecture}. Name one such as yolov5n.") from error
        self.network.args, self.side = get_cfg(), side
        # The distances to a box's sides suit bfloat16, but its corners would be rounded by pixels.
        self.network.model[-1].dfl.register_forward_hook(lambda layer, inputs, distances: distances.float())

    def fuse(self) -> None:
        """Fold the normalisation into the convolutions. It is faster, and can no longer be trained or saved."""
        self.network.eval().fuse(verbose=False)

    @torch.inference_mode()
    def detect(self, echoes: Sequence[np.ndarray], least: float) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each 8-bit picture, the boxes with at least this confidence, and their confidences, the best first."""
        pictures, device = list(map(self.fitted, echoes)), next(self.parameters()).device
        size = STRIDE * np.ceil(np.max([one.shape for one in pictures], axis=0) / STRIDE).astype(int)
        batch = np.stack([np.pad(one, [(0, spare) for spare in size - one.shape]) for one in pictures])
        with reduced_precision(str(device)):
            outputs = self.network(torch.from_numpy(batch)[:, None].to(device))[0].cpu()
        return [self._boxes(*one, least) for one in zip(outputs, pictures, echoes, strict=True)]

    def _boxes(
        self, rows: Tensor, picture: np.ndarray, echo: np.ndarray, least: float
    ) -> tuple[np.ndarray, np.ndarray]:
        if not self.network.model[-1].end2end:
            rows = torch.cat([box_convert(rows.T[:, :4], "cxcywh", "xyxy"), rows.T[:, 4:]], dim=1)
        rows = rows[rows[:, 4] >= least]
        kept = rows[nms(rows[:, :4], rows[:, 4], SAME_OBJECT_IOU)[:MOST_BOXES]].numpy().astype(float)
        boxes = clipped(rescaled(kept[:, :4], picture.shape, echo.shape), echo.shape)
        visible = (boxes[:, 2:] - boxes[:, :2]).min(axis=1) >= 2
        return boxes[visible], kept[visible, 4]

    def fitted(self, echo: np.ndarray) -> np.ndarray:
        size = [max(math.floor(length * self.side / max(echo.shape)), 1) for length in echo.shape[::-1]]
        return cv2.resize(echo, size, interpolation=cv2.INTER_AREA) / np.float32(255)


class DetectorCourse(Course):
    def __init__(
        self, detector: Detector, examples: Sequence[tuple[np.ndarray, np.ndarray]], crop: int, batch: int
    ) -> None:
        """`examples` are 8-bit pictures and their boxes. A `crop` smaller than the detector's side learns faster."""
        super().__init__()
        self.detector, self._crop, self._batch = detector, crop, batch
        pictures = [detector.fitted(echo) for echo, _ in examples]
        self._examples = [
            (one, rescaled(boxes, echo.shape, one.shape)) for one, (echo, boxes) in zip(pictures, examples, strict=True)
        ]

    def forward(self, random: np.random.Generator) -> Tensor:
        pictures, boxes = zip(*(self._varied(random) for _ in range(self._batch)), strict=True)
        owners = torch.from_numpy(np.repeat(np.arange(self._batch), [len(own) for own in boxes])).float()
        batch = {
            "img": torch.from_numpy(np.stack(pictures))[:, None],
            "bboxes": box_convert(torch.from_numpy(np.vstack(boxes)).float() / self._crop, "xyxy", "cxcywh"),
            "batch_idx": owners,
            "cls": torch.zeros(len(owners), 1),
        }
        device = next(self.parameters()).device
        return self.detector.network.loss({name: one.to(device) for name, one in batch.items()})[0].sum() / self._batch

    def _varied(self, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        picture, boxes = self._examples[random.integers(len(self._examples))]
        centre = random.uniform(0.25, 0.75, 2) * picture.shape[::-1]
        if len(boxes) and random.random() < 0.7:
            centre = boxes[random.integers(len(boxes))].reshape(2, 2).mean(axis=0) + random.normal(0, self._crop / 7, 2)
        view = random_view(random, centre, (self._crop, self._crop), degrees=5, zoom=0.15)
        whole = moved(boxes, view)
        seen = clipped(whole, (self._crop, self._crop))
        is_seen = (seen[:, 2:] - seen[:, :2]).prod(axis=1) > 0.3 * (whole[:, 2:] - whole[:, :2]).prod(axis=1)
        return relit(cv2.warpAffine(picture, view, (self._crop, self._crop)), random).astype(np.float32), seen[is_seen]
