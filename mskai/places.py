"""Where the extension keeps things."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent
# An installed package has the checkout's Resources folder inside it.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "Resources"


def home() -> Path:
    """Models and the worker's environment. Slicer and the command line share it."""
    return Path(os.environ.get("MSKAI_HOME") or Path.home() / ".mskai")
