"""Text tables, whose columns can be had as exact ids, as numbers or as attribute values."""

import io
import os
import re
import warnings
from collections.abc import Collection, Hashable
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heatbath.errors import InputError
from heatbath.network.layout import MISSING_WORDS, NUMBER, SPACES, Hints, Layout
from heatbath.network.phrases import listed
from heatbath.network.text import read_text

Column: TypeAlias = "pd.Series[Any]"
FilePath: TypeAlias = str | os.PathLike[str]

_PLAIN_INTEGER = r"0|-?[1-9][0-9]{0,17}"


class Table:
    """A delimited text file. ``columns`` holds the header's names, or 1, 2, 3 ... without a header."""

    def __init__(self, path: FilePath, hints: Hints | None = None) -> None:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"Expected the path of a file, not a {type(path).__name__}.")
        self.path = Path(path)
        self.layout = layout = Layout(self.path, read_text(self.path), hints or Hints())
        self.notes = [
            f"Skipped line {title.line} of {self.path.name} as a title: {listed([' '.join(title.filled)])}."
            for title in layout.titles
        ]
        names = layout.header.cells if layout.header else [""] * layout.width
        self.columns: list[Hashable] = [name or at for at, name in enumerate(names[: layout.width], 1)]
        if layout.header and len(set(self.columns)) < layout.width:
            raise layout.error(layout.header.line, f"two columns have the same name: {listed(names, 20)}.")

    def __len__(self) -> int:
        return len(self._cells)

    def error(self, row: int, problem: str) -> InputError:
        """An error that names the line of this row of data, counted from 0."""
        return self.layout.error(next(islice(self.layout.rows(), row, None)).line, problem)

    def text(self, name: Hashable) -> Column:
        """The column as written, without surrounding spaces. An empty cell is the empty string."""
        column: Column = self._cells[name]
        if column.dtype == np.int64:
            return column.astype(str)
        return column if column.dtype == "str" else self._text_cells[name]

    def ids(self, name: Hashable) -> Column:
        """Integers where writing them out again gives the same text, and otherwise the text."""
        if self._cells[name].dtype == np.int64:
            return self._cells[name]
        column = self.text(name)
        if re.fullmatch(_PLAIN_INTEGER, column.iloc[0]) and column.str.fullmatch(_PLAIN_INTEGER).all():
            return column.astype(np.int64)
        self._require(column != "", name, "an id")
        if b'"' in self.layout.text:
            self._require(~column.str.contains("[\r\n]"), name, "an id on one line")
        return column

    def numbers(self, name: Hashable) -> NDArray[np.float64]:
        """Every cell must be a number, which may be infinite."""
        column = self._cells[name]
        if column.dtype.kind not in "if":
            column = self._to_numbers(_closed_up(self.text(name)), name)
            self._require(column.notna(), name, "a number")
        return column.to_numpy(np.float64)

    def values(self, name: Hashable, missing: Collection[object] = ()) -> Column:
        """Numbers if the column holds nothing else, and otherwise text, with gaps for missing values.

        Empty cells and the codes in ``missing`` are gaps, and so are words such as NA among numbers.
        """
        codes = [str(code) for code in missing]
        column = self._cells[name]
        if column.dtype != np.int64:
            text = self.text(name)
            text = text.mask(text.isin(["", *codes]))
            known = _closed_up(text[text.notna() & ~text.isin(MISSING_WORDS)])
            distinct = known.drop_duplicates()
            # Codes such as 007 are not quantities, and very long ones would lose digits.
            coded = distinct.str.match(r"0\d|\d{16}").any()
            whole = distinct.str.fullmatch(_PLAIN_INTEGER).all()
            if known.empty or not distinct.str.fullmatch(NUMBER).all() or (coded and not whole):
                return text
            numbers = known.astype(np.int64).astype("Int64") if whole else self._to_numbers(known, name)
            if numbers.hasnans:
                return text
            column = numbers.reindex(text.index)
        gaps = column.isna() | column.isin(pd.to_numeric(pd.Series(codes), errors="coerce").dropna())
        if column.dtype.kind == "i":
            column = column.astype("Int64" if gaps.any() else np.int64)
        return column.mask(gaps)

    def _require(self, good: Column, name: Hashable, expected: str) -> None:
        if not good.all():
            row = int(np.argmin(good))
            found = listed([cell]) if (cell := self.text(name)[row]) else "nothing"
            raise self.error(
                row,
                f"expected {expected} in column {name!r}, but found {found}.",
            )

    def _to_numbers(self, text: Column, name: Hashable) -> Column:
        """NaN where a cell is no number."""
        point = self.layout.hints.decimal or self._decimal_mark(text, name)
        group = "." if point == "," else ","
        plain = text.mask(text.str.fullmatch(_grouped(group, point)), text.str.replace(group, ""))
        valid = plain.str.fullmatch(NUMBER) & ~plain.str.contains(group, regex=False)
        plain = plain.str.replace(point, ".")
        # Unlike pd.to_numeric, astype rounds correctly.
        return plain.where(valid & (plain.str.count(r"\.") < 2)).astype(np.float64)

    def _decimal_mark(self, text: Column, name: Hashable) -> str:
        """1,234 alone proves nothing. Nor does 1.234 between semicolons, which go with decimal commas."""
        marked = text[text.str.contains("[.,]") & text.str.fullmatch(NUMBER)]
        for point, group in (",."), (".,"):
            if not (
                marked.str.fullmatch(_grouped(point, group)) | ~marked.str.contains(point, regex=False)
            ).all():
                return point
        if marked.empty or (self.layout.separator != ";" and not marked.str.contains(",").any()):
            return "."
        raise self.error(
            marked.index[0],
            f"the mark in {marked.iloc[0]!r}, in column {name!r}, may be a decimal mark or may group "
            "thousands. Set decimal to ',' or '.'.",
        )

    @cached_property
    def _cells(self) -> pd.DataFrame:
        """Columns are exact integers, floats, or text; anything else must be had from `_text_cells`."""
        cells = self._read_quickly(self._numeric_columns())
        return self._text_cells if cells is None else cells

    @cached_property
    def _text_cells(self) -> pd.DataFrame:
        cells = self._read_quickly(set())
        if cells is None:
            cells = pd.DataFrame([row.cells for row in self.layout.rows()], columns=self.columns, dtype=str)
        return cells

    def _numeric_columns(self) -> set[Hashable]:
        """The columns that pandas may convert, to judge by the first rows."""
        layout = self.layout
        if _has_padded_integer(layout.text, self._offset, layout.separator):
            return set()
        points = layout.hints.decimal == "." or (layout.hints.decimal is None and layout.separator != ";")
        plain = re.compile(r"[-+\d.eE]+" if points else r"-?\d+")
        rows = [row.cells for row in layout.sample if len(row.cells) >= layout.width]
        numeric = {name for at, name in enumerate(self.columns) if all(plain.fullmatch(r[at]) for r in rows)}
        return numeric if points or layout.text.find(b".", self._offset) < 0 else set()

    @cached_property
    def _offset(self) -> int:
        return sum(len(line.encode()) for line in islice(self.layout.lines(), self.layout.first_line - 1))

    def _read_quickly(self, numeric: set[Hashable]) -> pd.DataFrame | None:
        """What the layout's rows hold, at the speed of pandas, or None if some row needs a closer look."""
        layout, text = self.layout, self.layout.text
        if any(text.find(mark, self._offset) >= 0 for mark in (b"#", b"%")) and re.search(
            rb"[\r\n][ \t]*[#%]", text[self._offset :]
        ):
            return None
        body = io.BytesIO(text)
        body.seek(self._offset)
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                cells = pd.read_csv(
                    body,
                    sep=r"\s+" if layout.separator == SPACES else layout.separator,
                    header=None,
                    dtype={at: str for at, name in enumerate(self.columns) if name not in numeric},
                    na_filter=False,
                    skipinitialspace=True,
                )
        except pd.errors.ParserError:
            return None
        if cells.shape[1] != layout.width:
            return None
        cells.columns = pd.Index(self.columns, dtype=object)
        for name in (name for name in self.columns if cells[name].dtype == "str"):
            codes, distinct = pd.factorize(pd.Index(cells[name]))
            if not (stripped := distinct.str.strip()).equals(distinct):
                cells[name] = stripped[codes]
        # pandas pads a short row in silence, and knows nothing of a header that comes again.
        first, last = cells.iloc[:, 0], cells.iloc[:, -1]
        if last.dtype.kind == "O" and (last.isna() | (last == "")).any():
            return None
        if layout.header and first.dtype.kind == "O" and (first == layout.header.cells[0]).any():
            return None
        return cells


def read_matrix(
    path: FilePath, *, separator: str | None = None, decimal: str | None = None
) -> NDArray[np.float64]:
    """A file of numbers alone, with no names for its rows or columns, as a two-dimensional array."""
    table = Table(path, Hints(separator=separator, header=False, decimal=decimal))
    return np.column_stack([table.numbers(name) for name in table.columns])


def _closed_up(text: Column) -> Column:
    """Without the no-break spaces that set off thousands in much of Europe."""
    return text.str.replace("(?<=[0-9])[\xa0\u202f](?=[0-9]{3})", "", regex=True)


def _grouped(group: str, point: str) -> str:
    """The pattern of a number whose thousands are set off by ``group``."""
    return rf"[-+]?[1-9]\d{{0,2}}([{group}]\d{{3}})+([{point}]\d*)?"


def _has_padded_integer(text: bytes, start: int, separator: str) -> bool:
    """Whether some cell may be like 007, +7 or -0, which would not come back as it was written."""
    for sign, pattern in (b"+", rb"\+(?<![eE]\+)\d"), (b"-", rb"-(?<![eE\d]-)0(?!\.)"):
        if text.find(sign, start) >= 0 and re.compile(pattern).search(text, start):
            return True
    if re.compile(rb"0\d").match(text, start):
        return True
    codes, step = np.frombuffer(text, dtype=np.uint8), 2**18
    for at in range(start, len(codes), step):
        piece = codes[at : at + step + 2]
        before, after = piece[:-2], piece[2:]
        opens = (before <= ord('"')) | (before == ord(separator))
        if (opens & (piece[1:-1] == ord("0")) & (after - ord("0") < 10)).any():
            return True
    return False
