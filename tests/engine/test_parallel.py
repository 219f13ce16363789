import itertools

import pytest

from heatbath.engine.parallel import run_jobs


def count_to(end):
    yield from [1] * end
    return end


@pytest.mark.parametrize("workers", [1, 3])
def test_results_come_in_order_and_progress_adds_up(workers):
    finished = []
    assert run_jobs([count_to(end) for end in (900, 0, 5, 70)], workers, finished.append) == [900, 0, 5, 70]
    assert sum(finished) == 975


def test_an_error_stops_the_other_jobs():
    def failing():
        yield 0
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        run_jobs([(0 for _ in itertools.count()), failing()], 2)
