import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real networks, which belong to their authors and are not in this repository."""
    folder = Path(os.environ.get("HEATBATH_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no real networks here: set HEATBATH_DATA to their folder")
    return folder


def pytest_make_parametrize_id(val, argname):
    """Archives hold the time, and parallel workers must give a test the same name."""
    return argname if isinstance(val, bytes) else None
