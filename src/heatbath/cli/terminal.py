"""What every command prints: progress on standard error, and a summary on standard output."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any


@cache
def _announce_compiling() -> None:
    print("Compiling for this kind of model. Later runs reuse the result.", file=sys.stderr)


@contextmanager
def working(description: str, total: float | None = None) -> Iterator[Callable[[float], None] | None]:
    """Say so if code must be compiled. On a terminal, show a bar and give the function that moves it."""
    from heatbath.engine.jit import on_first_compile

    with on_first_compile(_announce_compiling):
        if not sys.stderr.isatty():
            yield None
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(description, total=total)
            yield lambda amount: bar.advance(task, amount)


def report(record: Mapping[str, Any], lines: Mapping[str, object], *, as_json: bool) -> None:
    """Print ``record`` as JSON, or else ``lines``, each under its heading. A list makes several lines."""
    if as_json:
        from heatbath.storage.records import to_json

        print(to_json(record, indent=2))
        return
    width = max(map(len, lines)) + 2
    for heading, texts in lines.items():
        for text in texts if isinstance(texts, list | tuple) else [texts]:
            if text is not None:
                print(f"{heading:<{width}}{text}")
