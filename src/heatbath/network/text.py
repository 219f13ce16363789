"""A file's bytes as UTF-8 text, refusing what is not a text table."""

import gzip
import re
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from heatbath.arguments import require_memory
from heatbath.errors import InputError

MOST_BYTES = 4 * 10**9
_PEAK_MEMORY_PER_BYTE = 5

_BINARY_FORMATS = {
    b"PK\x03\x04": "an Excel workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"PAR1": "a Parquet file",
}
_TEXT_FORMATS = {
    rb"\A\s*%%MatrixMarket": "a Matrix Market file",
    rb"\A\s*<(\?xml|!--|!doctype|graphml|gexf|html)": "an XML file, such as GraphML or GEXF",
    rb"^\s*graph\s*\[": "a GML file",
    rb"^\s*\*(vertices|network|arcs|edges)\b": "a Pajek file",
    rb"\A\s*(strict\s+)?(di)?graph\b[^\n]*\{": "a Graphviz file",
    rb"\A\s*dl\s+n\s*=": "a UCINET file",
    rb"\A\s*(\{\s*\"|\[\s*[\[{])": "a JSON file",
    rb"^\S+ \S+ \{'": "an edge list with networkx's attribute dictionaries",
}


def read_text(path: Path) -> bytes:
    """The contents, unzipped and in UTF-8 without a byte-order mark."""
    try:
        data = _read_bytes(path)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
    for signature, kind in _BINARY_FORMATS.items():
        if data.startswith(signature):
            raise _other_format(path, kind)
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False).best()
    if match is None or b"\0" in (text := str(match).encode()):
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252.")
    for pattern, kind in _TEXT_FORMATS.items():
        if re.search(pattern, text[:4096], re.IGNORECASE | re.MULTILINE):
            raise _other_format(path, kind)
    return text


def _read_bytes(path: Path) -> bytes:
    _require_room(path, path.stat().st_size)
    with path.open("rb") as file:
        source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        # In pieces, since a pipe or a zipped file does not tell its size.
        pieces = []
        while piece := source.read(2**26):
            pieces.append(piece)
            _require_room(path, sum(map(len, pieces)))
    return b"".join(pieces)


def _require_room(path: Path, n_bytes: int) -> None:
    if n_bytes > MOST_BYTES:
        raise InputError(f"{path} holds more than {MOST_BYTES / 1e9:g} GB, the limit for a text file.")
    require_memory(_PEAK_MEMORY_PER_BYTE * n_bytes, f"Reading {path}", advice="Use a smaller file.")


def _other_format(path: Path, kind: str) -> InputError:
    return InputError(
        f"{path} is {kind}, and only delimited text tables can be read. Save it as CSV, or, for a network, "
        "load it with networkx or igraph and pass the graph to heatbath.Network."
    )
