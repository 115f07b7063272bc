"""What desktop Slicer adds. It needs SLICER_EXECUTABLE."""

import tempfile
from pathlib import Path

from Testing.benchmarks import inputs
from Testing.benchmarks.bankart import small_model
from Testing.support.desktop import EXECUTABLE, scenario


def overhead():
    """Seconds for a warm run at two sizes, by the button and by the method alone, and for loading the modules."""
    if not EXECUTABLE:
        print("Skipped: set SLICER_EXECUTABLE.")
        return
    with tempfile.TemporaryDirectory() as name:
        for write in (inputs.flexicl, inputs.elbow, inputs.avulsion, inputs.strain, inputs.bankart):
            for times in (1, 10):
                (folder := Path(name, write.__name__, str(times))).mkdir(parents=True)
                write(folder, times)
        printed = scenario("timings", modules=[], MSKAI_SCRATCH=name, MSKAI_BANKART_MODEL=small_model().absolute())
    print(*(line for line in printed.splitlines() if line.startswith(("|", "Loading the"))), sep="\n")
