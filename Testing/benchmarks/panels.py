"""What desktop Slicer adds. It needs SLICER_EXECUTABLE."""

import tempfile

from Testing.support.desktop import EXECUTABLE, scenario


def overhead():
    """Seconds for a warm run on each sample, by the button and by the method alone, and for loading the modules."""
    if not EXECUTABLE:
        print("Skipped: set SLICER_EXECUTABLE.")
        return
    with tempfile.TemporaryDirectory() as folder:
        printed = scenario("timings", modules=[], MSKAI_SCRATCH=folder, MSKAI_HOME=folder)
    print(*(line for line in printed.splitlines() if line.startswith(("|", "Loading the"))), sep="\n")
