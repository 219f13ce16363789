import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import heatbath

CALLEE = "from heatbath.engine.jit import inline\n@inline\ndef value():\n    return {}\n"
CALLER = """
from heatbath.engine.jit import kernel, on_first_compile
from heatbath.callee import value
@kernel
def call():
    return value()
with on_first_compile(lambda: print("compiled")):
    print(call())
"""


@pytest.fixture
def run(tmp_path):
    package = shutil.copytree(
        Path(heatbath.__file__).parent, tmp_path / "heatbath", ignore=lambda *_: ["__pycache__"]
    )
    (package / "caller.py").write_text(CALLER)

    def run(value, **environment):
        (package / "callee.py").write_text(CALLEE.format(value))
        command = [sys.executable, "-B", "-c", "import heatbath.caller"]
        return subprocess.check_output(command, cwd=tmp_path, env=os.environ | environment, text=True).split()

    return run


def test_the_cache_is_used_until_a_callee_in_another_file_changes(run):
    assert [run(1), run(1), run(2)] == [["compiled", "1"], ["1"], ["compiled", "2"]]


def test_with_nowhere_to_write_kernels_run_uncached(run):
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": os.devnull}
    assert run(1, **nowhere) == run(1, **nowhere) == ["compiled", "1"]
