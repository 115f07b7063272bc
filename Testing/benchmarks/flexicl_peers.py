"""Other ways to fill a sweep. Each takes frames and {frame: mask}, and returns a mask for every frame."""

import cv2
import numpy as np
import torch

from mskai.scene.volumes import array_of, fill_image


def fill_between_slices(frames, masks):
    import slicer
    import vtk

    labels, image = np.zeros(frames.shape, np.int16), vtk.vtkImageData()
    labels[list(masks)] = list(masks.values())
    fill_image(image, labels)
    interpolator = slicer.vtkITKMorphologicalContourInterpolator()
    interpolator.SetInputData(image)
    interpolator.SetAxis(2)
    interpolator.Update()
    # It fills only between annotations, so the outermost ones are copied outwards.
    return (array_of(interpolator.GetOutput()) > 0)[np.clip(np.arange(len(frames)), min(masks), max(masks))]


def optical_flow(frames, masks):
    """Chained DIS flow from both neighbouring annotations, weighted by nearness."""
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    pixels = np.dstack(np.meshgrid(*(np.arange(size, dtype=np.float32) for size in frames.shape[:0:-1])))
    votes = np.zeros(frames.shape, np.float32)
    for start, mask in masks.items():
        for step in (1, -1):
            carried, frame = mask.astype(np.float32), start + step
            while 0 <= frame < len(frames) and frame not in masks:
                flow = search.calc(frames[frame], frames[frame - step], None)
                carried = cv2.remap(carried, pixels + flow, None, cv2.INTER_LINEAR)
                votes[frame] += (carried - 0.5) / abs(frame - start)
                frame += step
    return votes > 0


@torch.inference_mode()
def sam2(frames, masks):
    """SAM 2.1 tiny in video mode, prompted with every annotated mask."""
    from transformers import Sam2VideoModel, Sam2VideoProcessor

    name = "facebook/sam2.1-hiera-tiny"
    model, processor = Sam2VideoModel.from_pretrained(name).eval(), Sam2VideoProcessor.from_pretrained(name)
    session = processor.init_video_session(video=list(np.stack([frames] * 3, axis=-1)), inference_device="cpu")
    for frame, mask in masks.items():
        processor.add_inputs_to_inference_session(session, frame_idx=frame, obj_ids=1, input_masks=mask)
        model(inference_session=session, frame_idx=frame)
    found = np.zeros(frames.shape, bool)
    for reverse in (False, True):
        for output in model.propagate_in_video_iterator(session, start_frame_idx=min(masks), reverse=reverse):
            full_size = processor.post_process_masks([output.pred_masks], original_sizes=[frames.shape[1:]])
            found[output.frame_idx] = full_size[0][0, 0].numpy()
    return found
