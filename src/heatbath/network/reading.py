"""Networks from delimited edge lists and node tables."""

import os
import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from heatbath.errors import InputError
from heatbath.network.edges import RawGraph
from heatbath.network.layout import NUMBER, Hints
from heatbath.network.network import Network
from heatbath.network.phrases import counted, listed
from heatbath.network.sources import choose_columns, find_column, number_nodes, plain_name, positions
from heatbath.network.tables import FilePath, Table

Codes: TypeAlias = str | float | Collection[str | float]
Missing: TypeAlias = Codes | Mapping[Any, Codes] | None

_ID_NAME = re.compile(r"(node|vertex|person|user|actor|respondent)?(id|name|label)?")


def read_network(
    path: FilePath,
    *,
    nodes: FilePath | None = None,
    weight: Hashable = None,
    missing: Missing = None,
    directed: bool = False,
    repeats: str | None = None,
    ends: Sequence[Hashable] | None = None,
    id_column: Hashable = None,
    keep_unmatched: bool = False,
    separator: str | None = None,
    header: bool | None = None,
    nodes_separator: str | None = None,
    nodes_header: bool | None = None,
    decimal: str | None = None,
    comments: bool | None = None,
) -> Network:
    """Read a delimited edge list or, if there is no such file, make the `example` of that name.

    Parameters
    ----------
    nodes
        A table with a row per node: its id and its attributes.
    weight, ends, id_column
        The columns that hold the weights, the two ends of an edge, and the node table's ids.
        Without a header, columns are numbered from 1.
    missing
        The code or codes for a missing attribute, or a mapping from a column to its codes.
    directed, repeats, keep_unmatched
        As for `Network`.
    separator, header, nodes_separator, nodes_header, decimal, comments
        The files' layout, which is worked out unless it is given. An error names the one that is needed.
    """
    if isinstance(path, str | os.PathLike) and not os.path.exists(path):  # noqa: PTH110 (it never raises)
        raw = _example(os.fspath(path))
        _refuse(
            "an example",
            weight=weight,
            ends=ends,
            separator=separator,
            header=header,
            directed=directed or None,
        )
    else:
        raw = _read_edges(Table(path, Hints(separator, header, decimal, comments)), weight, ends)
        raw.directed = directed
    if nodes is None:
        options = {"nodes_separator": nodes_separator, "nodes_header": nodes_header}
        _refuse("a network without a node table", missing=missing, id_column=id_column, **options)
        return Network(raw, repeats=repeats, keep_unmatched=keep_unmatched)
    known = raw.ids
    hints = Hints(
        nodes_separator, nodes_header, decimal, comments, "nodes_", lambda cell: _is_among(cell, known)
    )
    table = Table(nodes, hints)
    attributes = _read_nodes(table, _id_column(table, id_column, known), missing, known)
    raw.notes += table.notes
    return Network(raw, repeats=repeats, nodes=attributes, keep_unmatched=keep_unmatched)


def _example(name: str) -> RawGraph:
    from heatbath.network import examples  # it loads Numba

    if not examples.is_example(name):
        offer = "" if Path(name).suffix else f" Nor is it one of the examples: {examples.usages()}."
        raise InputError(f"Cannot read {name}: there is no such file.{offer}")
    return examples.example_graph(name)


def _refuse(case: str, **options: object) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        raise InputError(f"The option {given[0]} does not apply to {case}.")


def _is_among(cell: str, ids: "pd.Index[Any]") -> bool:
    return bool(cell in ids or (re.fullmatch(r"-?[0-9]{1,18}", cell) and int(cell) in ids))


def _read_edges(table: Table, weight: Hashable, ends: Sequence[Hashable] | None) -> RawGraph:
    if len(table.columns) == 1:
        raise table.error(0, "found one field, and an edge needs two. If there are two, set separator.")
    if ends is None and _may_be_matrix(table):
        raise InputError(
            f"{table.path} looks like an adjacency matrix, and only edge lists can be read. Load it with "
            "NumPy and pass scipy.sparse.csr_array(matrix) to heatbath.Network. If it is an edge list, "
            "name the two columns of ids in ends."
        )
    tail, head, weight, notes = choose_columns(table.columns, weight, ends)
    tails, heads = table.ids(tail), table.ids(head)
    if tails.dtype != heads.dtype:
        written = heads if tails.dtype == np.int64 else tails
        if written.str.fullmatch(r"\d+([.,]0+|(\.\d+)?E\+\d+)").all():
            raise table.error(
                0,
                f"one column writes its ids like {written[0]!r} and the other as whole numbers, so they "
                "would be different nodes. Save both columns in one format.",
            )
        tails, heads = tails.astype(str), heads.astype(str)
    names = table.layout.header
    if names and table.layout.hints.header is None and not table.layout.names_columns(names, []):
        notes.append(f"Read {listed(names.cells)} as the names of the columns, not as an edge.")
    weights = None if weight is None else table.numbers(weight)
    return RawGraph(*number_nodes(tails, heads), weights, notes=table.notes + notes)


def _may_be_matrix(table: Table) -> bool:
    """Whether the numbers, after a first column of names if there is one, are square or all 0 and 1."""
    layout = table.layout
    rows = [row.cells[: layout.width] for row in layout.sample if len(row.cells) >= layout.width]
    if layout.header and [row[0] for row in rows] == layout.header.cells[1 : len(rows) + 1]:
        return len(rows) > 1
    if layout.width < 3 or len(rows) < 3:
        return False
    if all(cell in ("", "0", "1") for row in rows for cell in row[layout.width > 3 :]):
        return True
    if not all(NUMBER.fullmatch(cell) for row in rows for cell in row[1:]) or layout.width - len(
        table
    ) not in (0, 1):
        return False
    square = np.array(rows)[:, layout.width - len(table) :]
    return layout.width > 4 or len(set(square.diagonal())) == 1 or bool((square == square.T).all())


def _id_column(table: Table, given: Hashable, known: "pd.Index[Any]") -> Hashable:
    """Among the columns that are named like ids or come first, the one that finds the most nodes."""
    if given is not None:
        return find_column(table.columns, given, "column")
    named = [name for name in table.columns if isinstance(name, str)]
    like_ids = [name for name in named if _ID_NAME.fullmatch(plain_name(name))]
    candidates = list(dict.fromkeys([*like_ids, *named[:1], table.columns[0]]))
    found = [np.count_nonzero(positions(known, table.text(name).unique()) >= 0) for name in candidates]
    if not max(found):
        raise InputError(
            f"No column of {table.path} was found to hold the network's ids, such as {listed(known)}. "
            f"Name it in id_column. The columns are {listed(table.columns, 20)}."
        )
    best = candidates[np.argmax(found)]
    if best != table.columns[0]:
        table.notes.append(f"The node table's ids are its column {best!r}.")
    return best


def _read_nodes(table: Table, id_column: Hashable, missing: Missing, known: "pd.Index[Any]") -> pd.DataFrame:
    ids = table.ids(id_column)
    if (repeated := ids[ids.duplicated()]).size:
        raise table.error(
            repeated.index[0],
            f"{listed(repeated[:1])} occurs again in column {id_column!r}, and each node needs one row "
            "with its own id. If the ids are in another column, name it in id_column.",
        )
    if plain_name(last := ids.iloc[-1]) in ("total", "totals", "grandtotal") and last not in known:
        raise table.error(len(ids) - 1, "this looks like a row of totals. Delete it, or start it with '# '.")
    names = [name for name in table.columns if name != id_column]
    if isinstance(missing, Mapping):
        codes = {find_column(names, name, "attribute"): as_list(code) for name, code in missing.items()}
    else:
        codes = dict.fromkeys(names, as_list(missing))
    columns = {str(name): table.values(name, codes.get(name, ())) for name in names}
    for name, column in columns.items():
        if column.dtype == "str" and (n_kept := int((column == "NA").sum())):
            table.notes.append(
                f"Kept 'NA' as a label of {name!r} for {counted(n_kept, 'node')}. "
                "If it means no answer, declare it as missing."
            )
    return pd.DataFrame(columns, index=ids.index).set_axis(pd.Index(ids.array))


def as_list(codes: Codes | None) -> list[object]:
    if codes is None:
        return []
    return list(codes) if isinstance(codes, Iterable) and not isinstance(codes, str) else [codes]
