"""Every method through the command line and from Python, on inputs of two sizes."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from subprocess import check_output

from mskai.avulsion.method import examine
from mskai.bankart.method import classify
from mskai.bankart.settings import BankartSettings
from mskai.elbow.method import reconstruct
from mskai.flexicl.method import propagate
from mskai.io.ct import read_ct
from mskai.io.sweep_masks import read_sweep_masks
from mskai.io.sweeps import read_sweep
from mskai.strain.method import compare
from mskai.workflows.bankart_study import read_study
from mskai.workflows.strain import read_still
from Testing.benchmarks import inputs
from Testing.benchmarks.bankart import small_model
from Testing.benchmarks.measure import command, fastest, header, row, timed


def flexicl(folder):
    sweep = read_sweep(folder / "sweep.nrrd")
    call = partial(propagate, sweep, *read_sweep_masks(folder / "masks.seg.nrrd", sweep))
    return [folder / "sweep.nrrd", "--masks", folder / "masks.seg.nrrd"], call


def elbow(folder):
    return [folder / "ct.nrrd"], partial(reconstruct, read_ct(folder / "ct.nrrd").volume)


def avulsion(folder):
    return [folder / "sweep.nrrd"], partial(examine, read_sweep(folder / "sweep.nrrd").frames)


def strain(folder):
    files = [folder / "left.png", folder / "right.png"]
    return files, partial(compare, *(read_still(file)[0] for file in files))


def bankart(folder):
    call = partial(classify, read_study(folder / "study"), BankartSettings(model=str(small_model())))
    return [folder / "study", "--model", small_model()], call


def speed():
    """Seconds for `mskai METHOD run`, cold, and for the method's function on pixels in memory, warm."""
    print(f"mskai --help takes {fastest(check_output, [sys.executable, '-m', 'mskai', '--help'])[1]:.2f} s.\n")
    header("method", "size", "command", "GB", "Python")
    for method in (flexicl, elbow, avulsion, strain, bankart):
        for times in (1, 10):
            with tempfile.TemporaryDirectory() as name:
                getattr(inputs, method.__name__)(folder := Path(name), times)
                arguments, call = method(folder)
                cold = command(method.__name__, "run", *arguments, "-o", folder / "out")
                row(method.__name__, times, *cold, (fastest if cold[0] < 10 else timed)(call)[1])
