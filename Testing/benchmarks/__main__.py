"""`make bench` prints every benchmark beside its peer. `make bench ONLY=name` prints some."""

import os
import sys

from Testing.benchmarks import avulsion, bankart, elbow, flexicl, interfaces, panels, strain, training
from Testing.support.data import DATA

BENCHMARKS = {
    "flexicl-accuracy": flexicl.accuracy,
    "flexicl-speed": flexicl.speed,
    "flexicl-sam2": flexicl.against_sam2,
    "flexicl-scaling": flexicl.scaling,
    "flexicl-suggestions": flexicl.suggestions,
    "elbow-accuracy": elbow.accuracy,
    "elbow-speed": elbow.speed,
    "elbow-sam": elbow.sam,
    "training-vit": training.vit,
    "training-sam": training.sam,
    "avulsion-accuracy": avulsion.accuracy,
    "avulsion-unseen": avulsion.unseen_defect,
    "avulsion-speed": avulsion.speed,
    "strain-accuracy": strain.accuracy,
    "strain-subjects": strain.across_subjects,
    "strain-channels": strain.channels,
    "strain-real": strain.real_lesions,
    "strain-speed": strain.speed,
    "bankart-learning": bankart.learning,
    "bankart-speed": bankart.speed,
    "interfaces": interfaces.speed,
    "panels": panels.overhead,
}

if not DATA.is_dir():
    sys.exit("The benchmarks need the public test data. Set MSKAI_DATA to its folder.")
chosen = [name for name in BENCHMARKS if name.startswith(tuple(sys.argv[1:] or [""]))]
if not chosen:
    sys.exit(f"No such benchmark. Choose from: {', '.join(BENCHMARKS)}")
for name in chosen:
    print(f"\n## {name}\n\n{BENCHMARKS[name].__doc__}\n", flush=True)
    BENCHMARKS[name]()
sys.stdout.flush()
os._exit(0)  # slicer-core crashes when the interpreter takes it apart
