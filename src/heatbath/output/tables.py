"""Small tables of results, as CSV files and as JSON."""

from pathlib import Path
from typing import Any

import pandas as pd

from heatbath.errors import InputError
from heatbath.output.export import as_cell
from heatbath.storage.atomic import require_writable, whole_file


def require_table(path: Path) -> None:
    """Call before long work, so that a wrong name does not cost its result."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"Cannot save a table as {path}: the name must end in .csv.")
    require_writable(path)


def save_table(table: pd.DataFrame, path: Path) -> None:
    require_table(path)
    safe = table.map(lambda cell: as_cell(cell) if isinstance(cell, str) else cell).rename(columns=as_cell)
    with whole_file(path) as file:
        safe.to_csv(file, index=False)


def records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """A dictionary per row, with None for what JSON has no number for."""
    finite = table.notna() & ~table.isin([float("inf"), -float("inf")])
    return table.astype(object).where(finite, None).to_dict("records")
