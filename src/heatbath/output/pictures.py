"""Figures as files."""

from pathlib import Path
from typing import TYPE_CHECKING

from heatbath.errors import InputError
from heatbath.storage.atomic import require_writable, whole_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMATS = ("png", "svg", "pdf")


def require_picture(path: Path) -> None:
    """Call before long work, so that a wrong name does not cost its result."""
    if path.suffix[1:].lower() not in _FORMATS:
        raise InputError(f"Cannot save a picture as {path}: the name must end in .png, .svg or .pdf.")
    require_writable(path)


def save_picture(figure: "Figure", path: Path) -> None:
    require_picture(path)
    with whole_file(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=120)
