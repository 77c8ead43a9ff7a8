"""Files that live at the root of a checkout, and inside the package once it is installed."""

from pathlib import Path


def bundled(name: str) -> Path:
    package = Path(__file__).parent
    return package / name if (package / name).exists() else package.parent / name
