"""Figures as files."""

import io
import warnings
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from heatbath.output.lettering import unusual_characters
from heatbath.storage.atomic import whole_file

_DOTS_PER_INCH = 150


def save_picture(figure: Figure, path: Path) -> None:
    with whole_file(path) as file:
        if path.suffix.lower() == ".svg":
            file.write(as_svg(figure))
        else:
            figure.savefig(file, format=path.suffix[1:].lower(), dpi=_DOTS_PER_INCH)


def as_svg(figure: Figure) -> bytes:
    """Letters are outlines, which look the same everywhere. Other scripts are left to the reader's fonts."""
    file, letters = io.BytesIO(), "none" if unusual_characters(figure) else "path"
    with matplotlib.rc_context({"svg.fonttype": letters, "svg.hashsalt": ""}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure.savefig(file, format="svg", dpi=_DOTS_PER_INCH, metadata={"Date": None})
    return file.getvalue()
