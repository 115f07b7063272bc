"""The slow part of the engine: motion and appearance for every frame, reused when a correction allows."""

import hashlib
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from mskai.flexicl.fast.memory import Memory
from mskai.flexicl.fast.motion import neighbour_flows
from mskai.flexicl.settings import FlexICLSettings
from mskai.progress import Progress

RELEARN_AT = 0.2  # the share of annotations that may be new to the network before it learns again
REFRESHER = 0.3  # of the learning steps, for a network that already knows the structure


def study(
    frames: np.ndarray,
    masks: dict[int, np.ndarray],
    settings: FlexICLSettings,
    earlier: Memory | None,
    progress: Progress,
) -> tuple[Memory, str]:
    """Study the work `frames`, with soft `masks` (segment, row, column) on some. Also names the device used."""
    segments = len(next(iter(masks.values())))
    frames_key = f"{frames.shape} {hashlib.sha256(frames.data).hexdigest()}"
    network_key = f"{segments} {settings.learning_steps} {settings.seed}"
    lessons = {frame: zlib.crc32(mask.data) for frame, mask in masks.items()}
    if earlier and earlier.frames_key != frames_key:
        earlier = None

    weights, steps = None, settings.learning_steps
    if earlier and earlier.network_key == network_key:
        changed = {frame for frame, _ in lessons.items() ^ earlier.lessons.items()}
        share = len(changed) / len(lessons | earlier.lessons)
        if share <= RELEARN_AT:
            return earlier, "cpu (the network was not run again)"
        if share < 1:  # with no annotation in common, this is another structure
            weights, steps = earlier.weights, round(steps * REFRESHER)

    with ThreadPoolExecutor(1) as pool:
        # Importing torch takes two seconds on one core. A rerun skips it; a first run hides it behind the flow.
        pool.submit(__import__, "mskai.flexicl.fast.appearance")
        flows = earlier.flows if earlier else neighbour_flows(frames, progress)
    from mskai.device import choose_device
    from mskai.flexicl.fast.appearance import Appearance

    device = choose_device(settings.device)
    appearance = Appearance(segments, device.name, settings.seed, weights)
    appearance.learn(frames[list(masks)], np.stack(list(masks.values())), steps, progress)
    found = appearance.find(frames, progress)
    return Memory(frames_key, flows, network_key, lessons, appearance.weights, found), str(device)
