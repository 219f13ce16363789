import json
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import heatbath as hb
from heatbath.cli import main

ISING = "--model ising --coupling 0.1"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "edges.csv").write_text("from,to\nann,007\n007,NA\nNA,ann\nann,ann\n")
    return lambda line: (main(["sample", *line.split()]), *capsys.readouterr())


def test_the_csv_holds_the_librarys_draws(command):
    status, out, _ = command(f"edges.csv {ISING} --field -0.2 --draws 40 --seed 1 --out draws.csv")
    expected = hb.sample(hb.ising(hb.read_network("edges.csv"), coupling=0.1, field=-0.2), 40, rng=1)
    table = pd.read_csv("draws.csv", index_col="id", dtype={"id": str}, keep_default_na=False)
    assert status == 0
    assert sorted(table.index) == ["007", "NA", "ann"]
    assert table.equals(expected.to_frame().set_axis(table.index))
    assert "exact" in out
    assert "1 self-loop" in out


def test_json_records_a_seed_that_repeats_the_run(command):
    record = json.loads(command(f"karate {ISING} --draws 5 --json --out first.npz")[1])
    command(f"karate {ISING} --draws 5 --seed {record['seed']} --out second.npz")
    assert record["guarantee"]["kind"] == "exact"
    with np.load("first.npz") as first, np.load("second.npz") as second:
        assert np.array_equal(first["values"], second["values"])


def test_a_general_model_comes_from_files(command, tmp_path):
    (tmp_path / "V.csv").write_text("0;1;0,5\n1;0;2\n0,5;2;0\n")
    (tmp_path / "h.txt").write_text("0 inf 0\n")
    options = "--interaction V.csv --node-energy h.txt --labels a,b,c --fixed 007=c"
    assert command(f"edges.csv --model pairwise {options} --draws 99 --seed 1 --out draws.csv")[0] == 0
    table = pd.read_csv("draws.csv", index_col="id", dtype=str, keep_default_na=False)
    assert (set(table.loc["007"]), set(table.loc["ann"])) == ({"c"}, {"a", "c"})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"absent.csv {ISING}", "absent.csv"),
        (f"empty.csv {ISING}", "empty"),
        (f"karate {ISING} --beta 1", "does not take --beta"),
        ("karate --model potts --beta 1", "needs --n-labels"),
        (f"karate {ISING} --fixed 99=+1", "no node '99'"),
        (f"karate {ISING} --fixed 3", "name=value"),
        (f"karate {ISING} --draws 100000000000000", "GB of disk"),
        ("karate --model ising --coupling nan", "finite"),
        ("karate --model ising --coupling -0.1 --method monotone", "not monotone"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_the_earlier_output(command, tmp_path, line, message):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "draws.csv").write_text("earlier")
    status, out, err = command(f"{line} --out draws.csv")
    assert (status, out) == (1, "")
    assert message in err
    assert (tmp_path / "draws.csv").read_text() == "earlier"


@pytest.mark.parametrize(
    ("out", "message"),
    [("edges.csv", "inputs"), ("no/draws.csv", "does not exist"), ("draws.txt", "must end in")],
)
def test_a_bad_output_is_refused(command, tmp_path, out, message):
    assert message in command(f"edges.csv {ISING} --out {out}")[2]
    assert [path.name for path in tmp_path.iterdir()] == ["edges.csv"]
    assert (tmp_path / "edges.csv").read_text().startswith("from,to")


@pytest.mark.parametrize(
    ("file", "model"),
    [
        ("github/git_edges.csv", "ising --coupling 0.005"),
        ("lastfm-asia/lastfm_asia_edges.csv", "ordinal --n-labels 5 --beta 0.01"),
    ],
)
def test_real_networks_get_exact_draws(command, data, file, model):
    record = json.loads(
        command(f"{data / file} --model {model} --draws 256 --seed 1 --json --out draws.csv")[1]
    )
    assert (record["guarantee"]["kind"], record["guarantee"]["method"]) == ("exact", "monotone")
    assert pd.read_csv("draws.csv", index_col="id").shape == (record["network"]["nodes"], 256)


def test_help_loads_no_heavy_library():
    script = "import sys, heatbath.cli; heatbath.cli.main(['sample', '--help']); print(*sys.modules)"
    words = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "--coupling" in words
    assert not {"numba", "numpy", "scipy", "pandas", "matplotlib", "networkx"} & set(words)


ENDLESS = """
import sys, heatbath as hb
from heatbath.cli import main
sample = hb.sample
hb.sample = lambda *args, **options: sample(*args, **options | {"progress": lambda _: print(flush=True)})
sys.exit(main("sample torus:64x64 --model ising --coupling 0.42 --draws 200000 --out draws.csv".split()))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="SIGINT cannot be sent")
def test_ctrl_c_stops_a_run_and_leaves_no_output(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", ENDLESS],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            _, err = process.communicate(timeout=20)
        finally:
            process.kill()
    assert process.returncode == 130
    assert b"Traceback" not in err
    assert {path.name for path in tmp_path.iterdir()} <= {"draws.csv.partial"}
