"""Draws as files."""

import csv
import io
import json
import re
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from heatbath import __version__
from heatbath.errors import InputError
from heatbath.sampling.draws import Draws
from heatbath.storage.atomic import require_writable, whole_file

FORMAT_VERSION = 1
_CELLS_AT_ONCE = 2**20
# Text that a spreadsheet would run, or that looks as if it had been escaped already.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def require_savable(path: Path) -> None:
    """Call before drawing, so that a wrong name does not cost the draws."""
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"Cannot save draws as {path}: the name must end in {' or '.join(_WRITERS)}.")
    require_writable(path)


def save_draws(draws: Draws, path: Path) -> None:
    require_savable(path)
    with whole_file(path) as file:
        _WRITERS[path.suffix.lower()](draws, file)


def as_cell(value: object) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula. Numbers are left alone."""
    text = str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _csv_cells(values: Iterable[object]) -> list[bytes]:
    cells = [as_cell(value) for value in values]
    if re.search(r'[,"\r\n]', "".join(cells)):
        cells = [_quoted(cell) for cell in cells]
    return [cell.encode() for cell in cells]


def _quoted(cell: str) -> str:
    line = io.StringIO()
    csv.writer(line).writerow([cell])
    return line.getvalue().removesuffix("\r\n")


def _write_csv(draws: Draws, file: BinaryIO) -> None:
    """A row per node. Looking cells up as padded bytes is some fifty times as fast as pandas."""
    file.write(",".join(["id", *draws.names()]).encode() + b"\n")
    cells = [b"," + cell for cell in _csv_cells(draws.labels)]
    padding = b"\xff"  # UTF-8 never has this byte
    width = 1 << (max(map(len, cells)) - 1).bit_length()
    padded = np.array([cell.ljust(width, padding) for cell in cells])
    rows_at_once = max(1, _CELLS_AT_ONCE // len(draws))
    for start in range(0, len(draws.ids), rows_at_once):
        some = slice(start, start + rows_at_once)
        rows = padded.take(draws.values[:, some].T).view(f"V{width * len(draws)}").ravel().tolist()
        ids = _csv_cells(draws.ids[some].tolist())
        lines = b"".join(b"%b%b\n" % line for line in zip(ids, rows, strict=True))
        file.write(lines.translate(None, padding))


def _write_npz(draws: Draws, file: BinaryIO) -> None:
    record = {
        "format": FORMAT_VERSION,
        "heatbath": __version__,
        "seed": draws.seed,
        "guarantee": asdict(draws.guarantee),
    }
    ids, labels = _unpickled(draws.ids.to_numpy()), _unpickled(draws.labels)
    np.savez(file, values=draws.values, ids=ids, labels=labels, record=json.dumps(record, default=plain))


def _unpickled(names: NDArray[Any]) -> NDArray[Any]:
    """Objects become text, so that the file loads without running any code."""
    return np.array([str(name) for name in names]) if names.dtype == object else names


def plain(value: Any) -> Any:
    """For ``json.dumps``: NumPy's numbers and arrays as Python's, and anything else as text."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


_WRITERS = {".csv": _write_csv, ".npz": _write_npz}
