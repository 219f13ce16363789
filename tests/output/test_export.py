import csv
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import heatbath as hb

TEXT = st.text(st.characters(codec="utf-8"), min_size=1, max_size=6).map("x{}".format)


def draws_of(ids, labels, n_draws=3):
    values = np.random.default_rng(0).integers(len(labels), size=(n_draws, len(ids)), dtype=np.uint8)
    return hb.Draws(values, pd.Index(labels).to_numpy(), pd.Index(ids), hb.Guarantee("exact", "none", ""), 7)


def saved_rows(draws, path):
    draws.save(path)
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@given(
    ids=st.lists(TEXT, min_size=1, unique=True), labels=st.lists(TEXT, min_size=2, max_size=9, unique=True)
)
def test_any_text_comes_back_from_a_csv(tmp_path_factory, ids, labels):
    draws = draws_of(ids, labels)
    header, *rows = saved_rows(draws, tmp_path_factory.mktemp("csv") / "draws.csv")
    assert header == ["id", "draw_0", "draw_1", "draw_2"]
    assert rows == [
        [node, *(labels[at] for at in column)] for node, column in zip(ids, draws.values.T, strict=True)
    ]


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    rows = saved_rows(
        draws_of(["=1+1", "@ann", "-1", "+2.5e3", "-x", "'=1"], ["=A1", "=A2"]), tmp_path / "d.csv"
    )
    assert [row[0] for row in rows[1:]] == ["'=1+1", "'@ann", "-1", "+2.5e3", "'-x", "''=1"]
    assert {cell for row in rows[1:] for cell in row[1:]} == {"'=A1", "'=A2"}


def test_a_large_csv_is_written_in_pieces(tmp_path):
    draws = draws_of(range(3000), [-1, 1], n_draws=700)
    draws.save(tmp_path / "draws.csv")
    assert np.array_equal(pd.read_csv(tmp_path / "draws.csv", index_col="id"), draws.to_frame())


@pytest.mark.parametrize("ids", [[5, 3], ["007", "NA"]])
def test_an_npz_loads_without_pickle(tmp_path, ids):
    draws = draws_of(ids, ["no", "yes"])
    draws.save(tmp_path / "draws.npz")
    with np.load(tmp_path / "draws.npz") as saved:
        assert np.array_equal(saved["values"], draws.values)
        assert (saved["ids"].tolist(), saved["labels"].tolist()) == (ids, ["no", "yes"])
        record = json.loads(saved["record"].item())
    assert (record["format"], record["seed"], record["guarantee"]["kind"]) == (1, 7, "exact")
