"""The Python examples of each page run, in order, in an empty folder."""

import re
from pathlib import Path

import pytest

import heatbath

ROOT = Path(__file__).parents[1]
EXAMPLES = {
    page.name: blocks
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S))
}


@pytest.mark.parametrize("page", EXAMPLES)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(EXAMPLES[page]), page, "exec"), {})


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3 .*pytest$", (ROOT / "README.md").read_text(encoding="utf-8"), re.M)
    assert command in (ROOT / ".ci" / "run").read_text()


def test_every_public_name_is_listed():
    listed = re.findall(r"`(\w+)`", (ROOT / "docs" / "api.md").read_text(encoding="utf-8"))
    assert set(heatbath.__all__) <= set(listed)
