"""The parts of one task, on threads, on a ``concurrent.futures`` executor or on a Dask cluster.

The task holds the network, so it travels to each worker once, and after that only the parts' names do.
"""

import functools
import pickle
import secrets
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from heatbath import __version__
from heatbath.engine.parallel import Job, Progress, Result, resolve_workers, run_jobs
from heatbath.errors import HeatbathError, InputError

Task: TypeAlias = Callable[[Any], Job[Result]]
"""Makes a part, given its number or other short name. It can be pickled."""

Submit: TypeAlias = Callable[[Any], "Future[Any]"]

# How many parts may be under way elsewhere. It bounds the memory of results that wait here.
_MOST_IN_FLIGHT = 128


@dataclass(frozen=True)
class Crew:
    """Who does the work. ``workers`` are this process's threads, which run the pilots in any case."""

    workers: int
    executor: Any = None

    @classmethod
    def of(cls, workers: int | None, executor: object, progress: object = None) -> "Crew":
        if not (progress is None or callable(progress)):
            raise InputError(
                f"progress must be a function that takes the amount just finished, not {progress!r}."
            )
        if not (executor is None or isinstance(executor, Executor) or hasattr(executor, "register_plugin")):
            kind = type(executor).__name__
            raise InputError(
                f"executor must be a concurrent.futures executor or a Dask client, not a {kind}."
            )
        return cls(resolve_workers(workers), executor)

    @property
    def size(self) -> int:
        """About how many parts can run at once."""
        if self.executor is None:
            return self.workers
        if isinstance(self.executor, Executor):
            return int(getattr(self.executor, "_max_workers", self.workers))
        return max(1, sum(self.executor.nthreads().values()))

    @contextmanager
    def given(self, task: Task[Result]) -> Iterator["Runner"]:
        """Hand out the task, for any number of rounds of its parts."""
        if self.executor is None:
            yield functools.partial(_on_threads, task, self.workers)
            return
        deliver = _through_a_file if isinstance(self.executor, Executor) else _through_a_plugin
        with deliver(self.executor, task) as submit:
            yield functools.partial(_elsewhere, submit, max(_MOST_IN_FLIGHT, 2 * self.size))


Runner: TypeAlias = Callable[[Iterable[Any], Callable[[Any, Any], None], Progress | None], None]
"""Called with the parts, what to do with each and its result (on any thread), and ``progress``."""


def _on_threads(
    task: Task[Any],
    workers: int,
    parts: Iterable[Any],
    take: Callable[[Any, Any], None],
    progress: Progress | None,
) -> None:
    def job(part: Any) -> Job[None]:
        take(part, (yield from task(part)))

    run_jobs([job(part) for part in parts], workers, progress)


def _elsewhere(
    submit: Submit,
    in_flight: int,
    parts: Iterable[Any],
    take: Callable[[Any, Any], None],
    progress: Progress | None,
) -> None:
    waiting, running = iter(parts), dict[Future[Any], Any]()
    try:
        while running := running | {submit(at): at for at in islice(waiting, in_flight - len(running))}:
            for future in wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done:
                amount, result = future.result()
                take(running.pop(future), result)
                if progress:
                    progress(amount)
    except BrokenExecutor as error:
        raise HeatbathError(f"The executor stopped working: {error}") from error
    finally:
        for future in running:
            future.cancel()


def _finish(task: Task[Result], part: Any) -> tuple[float, Result]:
    amounts: list[float] = []
    (result,) = run_jobs([task(part)], progress=amounts.append)
    return sum(amounts), result


def _require_version(version: str) -> None:
    if version != __version__:
        raise HeatbathError(
            f"A worker has heatbath {__version__}, and would not draw as version {version} does."
        )


@contextmanager
def _through_a_file(executor: Executor, task: Task[Any]) -> Iterator[Submit]:
    """An executor cannot reach every worker, but each can fetch the task when it first needs it."""
    with tempfile.TemporaryDirectory(prefix="heatbath-") as folder:
        path = Path(folder, "task")
        path.write_bytes(pickle.dumps(task))
        yield lambda part: executor.submit(_run_from_file, __version__, path, part)


def _run_from_file(version: str, path: Path, part: Any) -> Any:
    _require_version(version)
    return _finish(_task_in_file(path), part)


@functools.lru_cache(maxsize=1)
def _task_in_file(path: Path) -> Any:
    if not path.exists():
        raise HeatbathError(
            f"A worker cannot see {path.parent}. Set TMPDIR to a shared folder, or use a Dask client."
        )
    return pickle.loads(path.read_bytes())


@contextmanager
def _through_a_plugin(client: Any, task: Task[Any]) -> Iterator[Submit]:
    """The scheduler gives a plugin to every worker, also to one that replaces a killed one."""
    from distributed import KilledWorker, WorkerPlugin

    class Holder(WorkerPlugin):  # type: ignore[misc]
        def __init__(self, task: Task[Any]) -> None:
            self.task = task

    name, executor = f"heatbath-{secrets.token_hex(8)}", client.get_executor(pure=False)
    client.register_plugin(Holder(task), name=name)
    try:
        yield lambda part: executor.submit(_run_from_plugin, __version__, name, part)
    except KilledWorker as error:
        raise HeatbathError("Several workers died on one part. They may be short of memory.") from error
    finally:
        client.unregister_worker_plugin(name)


def _run_from_plugin(version: str, name: str, part: Any) -> Any:
    from distributed import get_worker

    _require_version(version)
    return _finish(get_worker().plugins[name].task, part)
