"""Where a run keeps its numbered blocks: in memory, or in a folder from which it can be resumed.

A block is a tuple of arrays. The first has a row per draw, and the others are small.
"""

import shutil
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from heatbath.arguments import require_memory
from heatbath.errors import HeatbathError, InputError
from heatbath.storage.atomic import remove_abandoned, whole_file
from heatbath.storage.records import from_json, sidecar_of, to_json

Block: TypeAlias = tuple[NDArray[Any], ...]


class MemoryBlocks:
    """Joins the blocks' draws as they arrive, and drops those past ``shape``."""

    def __init__(self, shape: tuple[int, int]) -> None:
        advice = "Name a file with out=, which keeps them on disk, or ask for fewer."
        require_memory(shape[0] * shape[1], f"{shape[0]:,} draws of {shape[1]:,} nodes", advice=advice)
        self._values, self._filled, self._joined = np.empty(shape, np.uint8), 0, 0
        self._early: dict[int, NDArray[np.uint8]] = {}
        self._lock = threading.Lock()

    def get(self, number: int) -> Block | None:
        return None

    def put(self, number: int, block: Block) -> None:
        with self._lock:
            self._early[number] = block[0]
            while self._joined in self._early:
                rows = self._early.pop(self._joined)[: len(self._values) - self._filled]
                self._values[self._filled : self._filled + len(rows)] = rows
                self._filled, self._joined = self._filled + len(rows), self._joined + 1

    def values(self) -> NDArray[np.uint8]:
        return self._values


class BlockFolder:
    """A folder beside the output. It appears with the first block, and says which run it belongs to."""

    def __init__(self, out: Path, shape: tuple[int, int]) -> None:
        self._out, self.path, self.shape = out, out.with_name(f"{out.name}.partial"), shape
        self._record_path, self._lock = self.path / "run.json", threading.Lock()
        self._record: Mapping[str, Any] = {}
        self._lengths: dict[int, int] = {}
        self.earlier = self._earlier_run()
        kept = sum(file.stat().st_size for file in self.path.glob("*.block"))
        needed, free = 2 * shape[0] * shape[1] - kept, shutil.disk_usage(out.parent).free
        if needed > free:
            raise InputError(
                f"{shape[0]:,} draws of {shape[1]:,} nodes would take at least {needed / 1e9:,.1f} GB "
                f"of disk, and {free / 1e9:,.1f} GB is free."
            )

    def _earlier_run(self) -> dict[str, Any] | None:
        try:
            return from_json(self._record_path.read_bytes(), self.path)
        except (OSError, ValueError, KeyError):
            if self.path.exists() and (self.path.is_file() or any(self.path.glob("[!.]*"))):
                raise InputError(
                    f"{self.path} is in the way, and is not a run that can be resumed."
                ) from None
            return None

    def claim(self, record: Mapping[str, Any]) -> None:
        """Refuse to mix this run's blocks with those of another."""
        if differing := [name for name in record if self.earlier and self.earlier.get(name) != record[name]]:
            raise InputError(
                f"{self.path} holds an unfinished run that differs in its {' and '.join(differing)}. "
                "Repeat that run's options to resume it, or delete the folder to start afresh."
            )
        self._record = record

    def get(self, number: int) -> Block | None:
        """The block, if an earlier run finished it."""
        if not self._file(number).exists():
            return None
        arrays = []
        with self._file(number).open("rb") as file:
            while file.peek(1):
                arrays.append(np.load(file))
        self._lengths[number] = len(arrays[0])
        return tuple(arrays)

    def put(self, number: int, block: Block) -> None:
        with self._lock:
            if not self._record_path.exists():
                try:
                    self.path.mkdir(mode=0o700, exist_ok=True)
                except OSError as error:
                    raise HeatbathError(f"Cannot make {self.path}: {error.strerror}.") from error
                with whole_file(self._record_path) as file:
                    file.write(to_json(self._record, indent=2).encode())
        with whole_file(self._file(number)) as file:
            # Node by node, since that is how most outputs read it.
            for array in np.asfortranarray(block[0]), *block[1:]:
                np.save(file, array)
        self._lengths[number] = len(block[0])

    def values(self) -> "BlockFolder":
        return self

    def __getitem__(self, index: tuple[slice, slice]) -> NDArray[np.uint8]:
        """Some of the draws and nodes, as from an array."""
        (start, stop, _), parts = index[0].indices(self.shape[0]), []
        for number in sorted(self._lengths):
            if start < self._lengths[number] > 0 < stop:
                block = np.load(self._file(number), mmap_mode="r")
                parts.append(np.array(block[max(start, 0) : stop, index[1]]))
            start, stop = start - self._lengths[number], stop - self._lengths[number]
        return np.concatenate(parts)

    def remove(self) -> None:
        # The record goes last, so that a kill leaves a folder that is still recognised.
        for file in self.path.glob("*.block"):
            file.unlink(missing_ok=True)
        shutil.rmtree(self.path, ignore_errors=True)
        remove_abandoned(self._out)
        remove_abandoned(sidecar_of(self._out))

    def _file(self, number: int) -> Path:
        return self.path / f"{number}.block"
