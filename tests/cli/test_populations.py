import pandas as pd
import pytest

import heatbath as hb

NETWORK = "barabasi-albert:300,3"


def test_describe(run, tmp_path):
    (tmp_path / "edges.csv").write_text("1,2\n2,3\n3,3\n2,1\n")
    (tmp_path / "people.csv").write_text("id,dorm,same,none\n1,5,a,\n2,5,a,\n3,6,a,\n4,0,a,\n")
    command = "describe edges.csv --nodes people.csv --missing 0 --seed 1"
    record = run(f"{command} --json")
    assert [record["network"][name] for name in ("components", "isolates", "repeats", "self_loops")] == [
        2,
        1,
        1,
        1,
    ]
    dorm, same = record["attributes"]["dorm"], record["attributes"]["same"]
    assert (dorm["missing"], dorm["assortativity"]) == (1, pytest.approx(-1 / 3))
    assert dorm["mixing_matrix"] == [[0.5, 0.25], [0.25, 0]]
    assert dorm["permutation_test"]["p_value"] == 1
    assert same["assortativity"] is None
    for words in (
        "Dropped 1 self-loop",
        "-0.3333",
        "undefined, as every edge end has the same label",
        "p = 1",
    ):
        assert words in run(command)


def test_generate_is_the_library_call(run):
    command = (
        f"generate {NETWORK} --shares yes=30%,no=70% --assortativity -0.1 --fixed 0=no --draws 3 --seed 1"
    )
    assert "matched" in run(f"{command} --out people.csv --achieved achieved.csv")
    expected = hb.generate(
        hb.example(NETWORK), 3, shares={"yes": 0.3, "no": 0.7}, assortativity=-0.1, fixed={0: "no"}, rng=1
    )
    assert pd.read_csv("people.csv", index_col="id").to_dict() == expected.to_frame().to_dict()
    pd.testing.assert_frame_equal(pd.read_csv("achieved.csv", index_col="draw"), expected.achieved)
    assert run(f"{command} --json")["achieved"] == expected.achieved.to_dict("records")


def test_referral_over_a_grid_and_from_a_file(run, tmp_path):
    targets, surveys = (
        "--shares 1=0.3,0=0.7 --draws 3 --sweeps 200 --seed 1",
        "--size 40 --surveys 5 --replicates 9",
    )
    grid = run(
        f"referral {NETWORK} --assortativity -0.1,0.3 {targets} {surveys} --out s.csv --plot s.png --json"
    )
    assert pd.read_csv("s.csv")["scenario"].unique().tolist() == [-0.1, 0.3]
    assert (tmp_path / "s.png").read_bytes().startswith(b"\x89PNG")
    run(f"generate {NETWORK} --assortativity 0.3 {targets} --out people.csv")
    saved = run(f"referral {NETWORK} --populations people.csv {surveys} --seed 1 --json")
    assert [row | {"scenario": 0.3} for row in saved["results"]] == grid["results"][4:]
    assert "share of 'Officer' among all 34 nodes" in run(
        "referral karate --attribute club --label Officer --size 20"
    )


def test_estimate(run):
    table = hb.referral_sample(hb.example("karate"), "club", size=30, rng=1)
    table.to_csv("survey.csv", index=False)
    expected = hb.referral_estimate(table, "club", label="Officer", population_size=34, rng=1)
    command = "estimate survey.csv club --label Officer --population-size 34 --seed 1"
    assert run(f"{command} --json")["estimates"] == expected.table.to_dict("index")
    assert f"{expected['rds2']:.4f}" in run(command)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("generate karate --shares a=0.3,b=0.3 --assortativity 0.1 --out old.csv", "sum to 0.6"),
        ("generate karate --shares a=x,b=0.3 --assortativity 0.1", "needs numbers"),
        ("generate karate --like club --assortativity 0.99 --sweeps 20 --out old.csv", "The closest had"),
        ("generate old.csv --like club --out old.csv", "one of this run's inputs"),
        ("referral karate --attribute club --assortativity 0.1", "in one way"),
        ("referral karate --attribute club --size 1,000", "whole numbers"),
        ("referral karate --shares a=0.5,b=0.5 --assortativity 0.99 --size 20", "Say with --label"),
        ("referral karate --attribute club --plot old.csv", ".png"),
        ("describe karate --attribute age", "no attribute 'age'"),
        ("estimate old.csv", "no column"),
    ],
)
def test_a_failure_names_its_cause_and_loses_nothing(run, tmp_path, command, message):
    (tmp_path / "old.csv").write_text("1,2\n2,3\n")
    assert message in run(command, status=1)
    assert (tmp_path / "old.csv").read_text() == "1,2\n2,3\n"
