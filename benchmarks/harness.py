"""Timing, and tables that compare a figure with its target."""

import os
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

DATA = Path(os.environ.get("HEATBATH_DATA", Path(__file__).parents[2] / "shared" / "data"))


@dataclass(frozen=True)
class Timing:
    """Seconds for one unit of work, at best, and how much slower the worst try was, as a share."""

    seconds: float
    spread: float

    @classmethod
    def of(cls, tries: list[float], units: float = 1) -> "Timing":
        return cls(min(tries) / units, max(tries) / min(tries) - 1)

    def __str__(self) -> str:
        value, unit = (self.seconds, "s") if self.seconds >= 1 else (self.seconds * 1e3, "ms")
        return f"{value:.3g} {unit} ±{self.spread:.0%}"

    @property
    def millions(self) -> str:
        rate = 1e-6 / self.seconds
        return f"{rate:,.{0 if rate >= 20 else 1}f} ±{self.spread:.0%}"


def timed(work: Callable[[], object], units: float = 1) -> Timing:
    """Set up and compile first: this times only what ``work`` does."""
    return Timing.of(timeit.repeat(work, number=1, repeat=3), units)


def at_least(ratio: float, target: float) -> str:
    verdict = "met" if ratio >= target else "MISSED"
    return f"{ratio:,.{0 if ratio >= 20 else 2}f}x ({verdict}: at least {target:g})"


def at_most(ratio: float, target: float) -> str:
    return f"{ratio:.3g} ({'met' if ratio <= target else 'MISSED'}: at most {target:g})"


def table(title: str, *columns: str) -> None:
    """Start a Markdown table."""
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
