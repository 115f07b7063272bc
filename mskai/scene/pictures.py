"""Ultrasound pictures in the scene, and boxes on them as ROI nodes."""

from dataclasses import dataclass

import numpy as np
import slicer

from mskai.errors import InputError
from mskai.geometry import swap_lps_ras
from mskai.scene.results import add_result
from mskai.scene.sequences import holder_of, items_of
from mskai.scene.volumes import geometry_of, voxels_of
from mskai.segmentation import Colour
from mskai.sweep import check_size, eight_bit_frames, pixel_size

# These formats store a print resolution, which Slicer takes for a spacing.
UNCALIBRATED = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff")


@dataclass(frozen=True)
class Pictures:
    """The frames of a volume, or of the sequence that it shows."""

    node: slicer.vtkMRMLVolumeNode

    def frames(self, keep_colour: bool = True) -> np.ndarray:
        """8-bit grey or RGB."""
        holder = holder_of(self.node)
        frames = [frame for item in items_of(holder) for frame in voxels_of(item)]
        if len({frame.shape[:2] for frame in frames}) > 1:
            raise InputError(f"The frames of {holder.GetName()} have mixed sizes. Keep one sweep in the sequence.")
        check_size(len(frames), *frames[0].shape[:2])
        return eight_bit_frames(frames, keep_colour)

    def still(self) -> np.ndarray:
        """For a sequence, the frame on show."""
        if len(voxels := voxels_of(self.node)) > 1:
            raise InputError(f"{self.node.GetName()} has {len(voxels)} frames. Choose a still.")
        return eight_bit_frames(list(voxels), keep_colour=True)[0]

    @property
    def mm_per_pixel(self) -> float | None:
        storage = self.node.GetStorageNode()
        is_printed = ((storage and storage.GetFileName()) or "").lower().endswith(UNCALIBRATED)
        if is_printed:  # saving the scene changes the format, and must not make the spacing credible
            self.node.SetAttribute("MSKAI.Uncalibrated", "true")
        return None if self.node.GetAttribute("MSKAI.Uncalibrated") else pixel_size(geometry_of(self.node))

    def add_roi(self, box: np.ndarray, name: str, colour: Colour, frame: int = 0) -> slicer.vtkMRMLMarkupsROINode:
        geometry, roi = geometry_of(self.node), add_result("vtkMRMLMarkupsROINode", name, self.node)
        (x0, y0), (x1, y1) = np.reshape(box, (2, 2)) - 0.5
        placement, axes = np.eye(4), swap_lps_ras(geometry.directions[:0:-1])
        placement[:3] = np.column_stack(
            [*axes, np.cross(*axes), swap_lps_ras(geometry.to_patient([frame, (y0 + y1) / 2, (x0 + x1) / 2]))]
        )
        roi.GetObjectToNodeMatrix().DeepCopy(placement.ravel().tolist())
        roi.SetSize((geometry.spacing[::-1] * (x1 - x0, y1 - y0, 1)).tolist())
        display = roi.GetDisplayNode()
        display.SetSelectedColor(colour)
        display.SetFillVisibility(False)
        display.SetHandlesInteractive(False)
        return roi

    def box_of(self, roi: slicer.vtkMRMLMarkupsROINode) -> np.ndarray:
        """Wherever the user has moved it since."""
        to_world = np.reshape(roi.GetObjectToWorldMatrix().GetData(), (4, 4))
        corners = []
        for corner in (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * roi.GetSize():
            corners.append(local := [0.0] * 3)
            self.node.TransformPointFromWorld((to_world @ [*corner, 1])[:3].tolist(), local)
        pixels = geometry_of(self.node).to_index(swap_lps_ras(corners))[:, :0:-1] + 0.5
        return np.hstack([pixels.min(axis=0), pixels.max(axis=0)])
