import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import heatbath as hb
from heatbath.network import text
from heatbath.network.reading import read_network
from heatbath.network.tables import read_matrix


@pytest.fixture
def write(tmp_path):
    def write(content, name="edges.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def named_edges(net):
    return {frozenset(net.ids[pair]) for pair in net.edges}


def pairs(*edges):
    return {frozenset(edge) for edge in edges}


@pytest.mark.parametrize(
    "content",
    [
        "1,2\n2,3\n3,10",
        "source,target\r\n1,2\r\n2,3\r\n3,10\r\n",
        "a;b\r1;2\r2;3\r3;10\r",
        "\n 1 , 2 \n\n2,\t3\n,\n3,10,\n\n",
        "1,2,\n2,3,\n3,10,\n",
        "  1   2\n2\t3\n3 10 \n",
        "1\t2\n2 3\n3\t10\n",
        '"from"|"to"\n"1"|"2"\n"2"|"3"\n"3"|"10"\n',
        "# It's \"a network\n% sym\n1 2\n# more\n2 3\n#note to self\n3 10\n",
        "# Nodes: 4\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n3\t10\n",
        "#source,target\n1,2\n2,3\n3,10\n",
        "Friends, wave 1\n\nSource,Target\n1,2\n2,3\n3,10\n",
        "Friends,\n,\ngiver,taker\n1,2\n2,3\n3,10\n",
        "My network\n1, 2\n2, 3\n3, 10\n",
        "sep=;\nfrom;to\n1;2\n2;3\n3;10\n",
        "from,to\n1,2\nfrom,to\n2,3\n3,10\n",
        '"","V1","V2"\n"1",1,2\n"2",2,3\n"3",3,10\n',
        ",0,1\n0,2,1\n1,2,3\n2,3,10\n",
        "year,To,From\n2020,1,2\n2021,2,3\n2022,3,10\n",
        "1 2 0,5\n2 3 1,5\n3 10 2,5\n",
        "1,2\n2,3\n3,10\n".encode("utf-8-sig"),
        "from\tto\r\n1\t2\r\n2\t3\r\n3\t10\r\n".encode("utf-16"),
        gzip.compress(b"1,2\n2,3\n3,10\n"),
    ],
)
def test_every_layout_gives_the_same_network(write, content):
    net = read_network(write(content))
    assert net.ids.tolist() == [1, 2, 3, 10]
    assert net.edges.tolist() == [[0, 1], [1, 2], [2, 3]]


@pytest.mark.parametrize("late", [0, 300])
@pytest.mark.parametrize("odd", ["NA", "007", "+7", "-0", "7.0", "1e3", "True", "nan", "9" * 20, "Zoë", "C#"])
def test_ids_stay_as_written(write, odd, late):
    net = read_network(write("0,7\n" * late + f"{odd},7\n0,7\n"))
    assert named_edges(net) == pairs((odd, "7"), ("0", "7"))


@pytest.mark.parametrize(
    ("content", "edges"),
    [
        ("ann,bob\nbob,cy\n", [("ann", "bob"), ("bob", "cy")]),
        ("user1,user2\nuser3,user4\n", [("user1", "user2"), ("user3", "user4")]),
        ("user1,user2\nann,bob\n", [("ann", "bob")]),
        ("Ann Lee,Bo Ek\nBo Ek,Cy Oh\n", [("Ann Lee", "Bo Ek"), ("Bo Ek", "Cy Oh")]),
        ("Lee, A;Ek, B\nEk, B;Oh, C\n", [("Lee, A", "Ek, B"), ("Ek, B", "Oh, C")]),
        ('"Ann Lee" bo\nbo "Oh, ""C"""\n', [("Ann Lee", "bo"), ("bo", 'Oh, "C"')]),
        ("from,to\nJosé,Zoë\n".encode("cp1252"), [("José", "Zoë")]),
    ],
)
def test_text_ids(write, content, edges):
    assert named_edges(read_network(write(content))) == pairs(*edges)


@pytest.mark.parametrize(
    ("content", "weight"),
    [
        ("1 2 0.5\n2 3 1234.5\n", 3),
        ("1;2;0,5\n2;3;1\xa0234,5\n", "3"),
        ("from;to;Hours\n1;2;0,5\n2;3;1.234,5\n", "hours"),
        ('from,to,hours\n1,2,"0,5"\n2,3,"1234,5"\n', "hours"),
        ('from,to,hours\n1,2,.5\n2,3,"1,234.5"\n', "hours"),
        ("# source target weight\n1 2 5e-01\n2 3 1.2345e+03\n", "weight"),
    ],
)
def test_weights_are_used_or_reported(write, content, weight):
    assert read_network(write(content), weight=weight).weights.tolist() == [0.5, 1234.5]
    assert "Columns not used" in read_network(write(content)).notes[-1]


@pytest.mark.parametrize(
    ("content", "option", "value", "edges"),
    [
        ("ann,bob\ncy,di\n", "header", False, [("ann", "bob"), ("cy", "di")]),
        ("giver,taker\ncy,di\n", "header", True, [("cy", "di")]),
        ("#a,#b\nc,#a\nc,d\n", "comments", False, [("#a", "#b"), ("c", "#a"), ("c", "d")]),
        ("1 2\n#2 3\n3 4\n", "comments", True, [(1, 2), (3, 4)]),
        ("1,2,a;b\n2,3,c;d\n", "separator", ",", [(1, 2), (2, 3)]),
        ("time,i,j\n20,1,2\n", "ends", ("i", "j"), [(1, 2)]),
        ("0 1 2\n1 2 3\n2 3 4\n", "ends", (1, 2), [(0, 1), (1, 2), (2, 3)]),
    ],
)
def test_an_ambiguity_names_the_option_that_settles_it(write, content, option, value, edges):
    with pytest.raises(hb.InputError, match=option):
        read_network(write(content))
    assert named_edges(read_network(write(content), **{option: value})) == pairs(*edges)


@pytest.mark.parametrize(("cell", "point", "comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)])
def test_thousands_are_not_guessed(write, cell, point, comma):
    path = write(f"1;2;5\n2;3;{cell}\n")
    with pytest.raises(hb.InputError, match=r"line 2.*Set decimal"):
        read_network(path, weight=3)
    assert [read_network(path, weight=3, decimal=mark).weights[1] for mark in ".,"] == [point, comma]


@pytest.mark.parametrize("n_before", [3, 300])
@pytest.mark.parametrize("bad", ["5", "5,6", "5,6,1,9", ",6,1", "5,6,", "5,6,heavy", "5,6,nan", '5,"6,1'])
def test_a_bad_row_is_named_by_its_line(write, bad, n_before):
    path = write("# note\n\nfrom,to,w\n" + "1,2,1\n" * n_before + f"\n{bad}\n2,3,1\n")
    with pytest.raises(hb.InputError, match=f"line {n_before + 5}:"):
        read_network(path, weight="w")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("# nothing\n\n", "empty"),
        ("source,target\n", "no rows"),
        ("1\n2\n", "needs two"),
        ("giver,taker\n", "header"),
        ("1,2.0\n2,3.0\n", "one format"),
        ("3 3 2\n1 2\n2 3\n", "line 1"),
        ('"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n', "line 1"),
        ("from,to,to\n1,2,3\n", "same name"),
        ('Creator "x"\ngraph\n[\n node [ id 1 ]\n]', "GML"),
        ("% note\n*Vertices 2\n*Edges\n1 2\n", "Pajek"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 1\n", "Matrix Market"),
        ('<?xml version="1.0"?>\n<graphml/>', "GraphML"),
        ("0 1 {'a': 1, 'b': 2}\n", "networkx"),
        (b"PK\x03\x04\x00", "Excel"),
        (bytes(range(256)), "not text"),
        (gzip.compress(b"1,2\n" * 99)[:-9], "Cannot read"),
        ("0 1 0\n1 0 1\n0 1 0\n", "adjacency matrix"),
        ("0 2.5 0\n1 0 7\n0 3 0\n", "adjacency matrix"),
        (",a,b\na,0,1\nb,1,0\n", "adjacency matrix"),
        ("V1,V2,V3\n0,2,0\n2,0,1\n0,1,0\n", "adjacency matrix"),
        ("a,0,2,0\nb,2,0,1\nc,0,1,0\n", "adjacency matrix"),
    ],
)
def test_what_is_no_edge_list_is_refused(write, content, message):
    with pytest.raises(hb.InputError, match=message):
        read_network(write(content))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_size_limit_counts_unzipped_bytes(write, monkeypatch, pack):
    monkeypatch.setattr(text, "MOST_BYTES", 1000)
    with pytest.raises(hb.InputError, match="the limit"):
        read_network(write(pack(b"1,2\n" * 300)))


def test_a_name_is_an_example_unless_a_file_has_it(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read_network("karate").n_edges == 78
    with pytest.raises(hb.InputError, match="no such file"):
        read_network("karate.csv")
    with pytest.raises(hb.InputError, match="weight does not apply"):
        read_network("karate", weight="w")
    with pytest.raises(hb.InputError, match="missing does not apply"):
        read_network("karate", missing=0)
    assert read_network(write("1,2\n", "karate").name).n_edges == 1


def test_attributes_keep_their_kind(write):
    people = write(
        "Age;ID;zip;score;region\n0;3;007;1,5;NA\n41;2;010;NA;EU\n;1;7;0,0;\n9;4;7;2;EU\n", "n.csv"
    )
    net = read_network(write("1,2\n2,3\n"), nodes=people, missing={"age": 0})
    expected = {
        "Age": pd.array([None, 41, None, 9], dtype="Int64"),
        "zip": ["007", "010", "7", "7"],
        "score": [1.5, np.nan, 0, 2],
        "region": ["NA", "EU", None, "EU"],
    }
    pd.testing.assert_frame_equal(net.attributes, pd.DataFrame(expected, index=[3, 2, 1, 4]))
    assert named_edges(net) == pairs((1, 2), (2, 3))
    assert any("Kept 'NA'" in note for note in net.notes)
    everywhere = read_network(write("1,2\n2,3\n"), nodes=people, missing=[0, "NA"])
    assert everywhere.attributes.isna().sum().tolist() == [2, 0, 2, 2]


@pytest.mark.parametrize("head", ["", "pupil,sex\n", "Class 4b,\n\npupil,sex\n"])
def test_known_ids_show_whether_a_node_table_has_a_header(write, head):
    net = read_network(write("from,to\nann,bo\n"), nodes=write(f"{head}ann,F\nbo,M\n", "n.csv"))
    assert net.attributes.iloc[:, 0].to_dict() == {"ann": "F", "bo": "M"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,x\n0,a\n1,b\n2,c\n", "ids do not match"),
        ("id,x\n1,a\n2,b\n1,c\n", "line 4: 1 occurs again"),
        ("id,x\n1,1\n2,1\n3,1\nTotal,3\n", "line 5: this looks like a row of totals"),
        ("smoke\n0\n1\n0\n", "id_column"),
        ("id,x\n01,a\n02,b\n03,c\n", "id_column"),
        ("id x y\n1 a b\n2 c\n3 d e\n", "line 3"),
    ],
)
def test_a_node_table_that_does_not_fit_is_refused(write, content, message):
    with pytest.raises(hb.InputError, match=message):
        read_network(write("1,2\n2,3\n"), nodes=write(content, "n.csv"))


def test_read_matrix(write):
    assert read_matrix(write("# V\n0;1,5\ninf;-2\n")).tolist() == [[0, 1.5], [np.inf, -2]]
    assert read_matrix(write("0.5\n1\n")).tolist() == [[0.5], [1]]
    with pytest.raises(hb.InputError, match="line 1: expected a number"):
        read_matrix(write("a,b\n0,1\n1,0\n"))


IDS = st.text('ab07é ,;"', min_size=1, max_size=4).filter(lambda name: name == name.strip())


@given(
    st.dictionaries(st.frozensets(IDS, min_size=2, max_size=2), st.floats(-1e9, 1e9), min_size=1),
    st.sampled_from(",;\t "),
)
def test_what_pandas_writes_reads_back(tmp_path_factory, edges, separator):
    path = tmp_path_factory.mktemp("round") / "edges.txt"
    rows = [(*sorted(pair), weight) for pair, weight in edges.items()]
    pd.DataFrame(rows, columns=["source", "target", "weight"]).to_csv(path, sep=separator, index=False)
    net = read_network(path, weight="weight", decimal=".")
    names = (frozenset(map(str, net.ids[pair])) for pair in net.edges)
    assert dict(zip(names, net.weights, strict=True)) == edges


@pytest.mark.parametrize(
    ("edges", "nodes", "counts"),
    [
        (
            "email-eu-core/email-Eu-core.txt",
            "email-eu-core/email-Eu-core-department-labels.txt",
            (1005, 16064),
        ),
        ("lastfm-asia/lastfm_asia_edges.csv", "lastfm-asia/lastfm_asia_target.csv", (7624, 27806)),
        ("github/git_edges.csv", None, (37700, 289003)),
        ("ca-grqc/CA-GrQc.txt", None, (5242, 14484)),
    ],
)
def test_real_edge_lists(data, edges, nodes, counts):
    net = read_network(data / edges, nodes=nodes and data / nodes)
    assert (net.n_nodes, net.n_edges) == counts
    assert net.attributes.notna().all(axis=None)


def test_real_files_in_other_formats_are_refused(data):
    others = [
        path for suffix in ("gml", "graphml", "net", "paj", "mtx") for path in data.glob(f"*/*.{suffix}")
    ]
    for path in [*others, data / "lazega/Friend.txt", data / "s50/s50-friendships-adjmatrix.txt"]:
        with pytest.raises(hb.InputError, match=r"only (edge lists|delimited text tables) can be read"):
            read_network(path)
