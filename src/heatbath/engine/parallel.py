"""Independent blocks of work on threads, in slices short enough for Ctrl-C."""

import os
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from typing import TypeAlias, TypeVar

from heatbath.arguments import whole_number

Result = TypeVar("Result")

Job: TypeAlias = Generator[float, None, Result]
"""Yields after each slice of work, with the amount that it finished since the last, and returns a result."""

Progress: TypeAlias = Callable[[float], None]
"""Told each finished amount. It may be called from any thread."""


def resolve_workers(workers: int | None) -> int:
    """``None`` means every core that this process may use."""
    if workers is not None:
        return whole_number("workers", workers, least=1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def interruptibly(work: Callable[[], Result]) -> Result:
    """For one long call to a kernel. Ctrl-C returns at once, and leaves the call to finish unheeded."""
    outcome: Future[Result] = Future()

    def call() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    while not wait([outcome], timeout=0.2).done:
        pass
    return outcome.result()


def run_jobs(jobs: Sequence[Job[Result]], workers: int = 1, progress: Progress | None = None) -> list[Result]:
    """Finish every job and return their results in order. An error or Ctrl-C stops them all."""
    results: dict[int, Result] = {}
    waiting = iter(list(enumerate(jobs)))
    stop = threading.Event()

    def work(queue: Iterable[tuple[int, Job[Result]]]) -> None:
        for index, job in queue:
            while index not in results:
                if stop.is_set():
                    return
                try:
                    amount = next(job)
                except StopIteration as end:
                    results[index] = end.value
                else:
                    if amount and progress:
                        progress(amount)

    threads = min(workers, len(jobs))
    if threads <= 1:
        work(waiting)
    else:
        with ThreadPoolExecutor(threads) as pool:
            try:
                futures = [pool.submit(work, waiting) for _ in range(threads)]
                # The time-out lets Windows deliver Ctrl-C.
                while len(results) < len(jobs):
                    for future in wait(futures, timeout=0.2, return_when=FIRST_EXCEPTION).done:
                        future.result()
            finally:
                stop.set()
    return [results[index] for index in range(len(jobs))]
