"""Where the extension keeps things."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent
CHECKOUT = _PACKAGE.parent
# An installed package has these two inside it.
_INSTALLED = (_PACKAGE / "resources").is_dir()
RESOURCES = _PACKAGE / "resources" if _INSTALLED else CHECKOUT / "Resources"
PROJECT_FILE = (RESOURCES if _INSTALLED else CHECKOUT) / "pyproject.toml"


def home() -> Path:
    """Models and the worker's environment. Slicer and the command line share it."""
    return Path(os.environ.get("MSKAI_HOME") or Path.home() / ".mskai")
