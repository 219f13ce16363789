"""Counts and lists, as they read in notes and errors."""

from collections.abc import Iterable
from itertools import islice

import numpy as np


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[object], most: int = 5) -> str:
    shown = [repr(item.item() if isinstance(item, np.generic) else item) for item in islice(items, most + 1)]
    shown = [text if len(text) <= 60 else text[:57] + "..." for text in shown]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")
