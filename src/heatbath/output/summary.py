"""What a command has to say, apart from whether it goes to a terminal or a page."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, TypeAlias

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

# By caption. Each is drawn only if it is asked for.
Pictures: TypeAlias = "dict[str, Callable[[], Figure]]"

_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(value: object) -> str:
    """Control characters as escapes, since a terminal would obey them and SVG cannot hold them."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(value))


@dataclass(frozen=True)
class Table:
    """Cells of text. The first row is the header, and the first ``n_names`` columns name the rows."""

    rows: list[list[str]]
    n_names: int

    @classmethod
    def of(cls, frame: "pd.DataFrame", numbers: str = ".4f", **by_column: str) -> Self:
        """``numbers`` is the format of floating-point cells. A missing value is left blank."""
        import pandas as pd

        def cell(column: Any, value: Any) -> str:
            if pd.isna(value):
                return ""
            return format(value, by_column.get(column, numbers)) if isinstance(value, float) else str(value)

        rows = [[*("" if name is None else name for name in frame.index.names), *frame.columns]]
        for names, *values in frame.itertuples(name=None):
            rows.append([*(names if frame.index.nlevels > 1 else [names]), *map(cell, frame.columns, values)])
        return cls([list(map(printable, row)) for row in rows], frame.index.nlevels)

    def lines(self) -> Iterator[str]:
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        for row in self.rows:
            yield "  ".join(
                cell.ljust(width) if column < self.n_names else cell.rjust(width)
                for column, (cell, width) in enumerate(zip(row, widths, strict=True))
            ).rstrip()


@dataclass(frozen=True)
class Section:
    """Each of ``lines`` is a value, a list of values or a `Table`, under its heading. None is left out."""

    lines: Mapping[str, object]
    pictures: Pictures = field(default_factory=dict)
    title: str = ""

    def entries(self) -> Iterator[tuple[str, str | Table]]:
        """A heading stands only beside its first value."""
        for heading, values in self.lines.items():
            for number, value in enumerate(values if isinstance(values, list | tuple) else [values]):
                if value is not None:
                    yield "" if number else heading, value if isinstance(value, Table) else printable(value)

    def __str__(self) -> str:
        width = max((len(heading) for heading, _ in self.entries()), default=0) + 2
        text = [printable(self.title)] if self.title else []
        for heading, value in self.entries():
            for number, line in enumerate(value.lines() if isinstance(value, Table) else [value]):
                text.append(f"{'' if number else heading:<{width}}{line}")
        return "\n".join(text)


@dataclass(frozen=True)
class Summary:
    """``record`` is for programs. ``guarantee`` says in plain words how far the result can be trusted."""

    title: str
    guarantee: str
    record: Mapping[str, Any]
    sections: Sequence[Section]
