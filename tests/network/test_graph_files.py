import pytest
from edge_sets import named_edges, pairs

import heatbath as hb
from heatbath import read_network

GML = """Creator "x"
graph [ directed 1
  node [ id 1 label "Zo&#235;" value 0 ] node [ id 2 label "bo" value 2 ] node [ id 5 label "cy" ]
  edge [ source 1 target 2 ] edge [ source 1 target 2 ] edge [ source 2 target 1 ] edge [ source 2 target 2 ]
]"""

FIRM = """% A project
*Network firm.net
*Vertices 3
1 "ann"
2 "bo"

3 "cy"
*arcs :1 "advice"
1 3
*arcs :2 "friendship"
*arcs
1: 1 2 1
2: 2 3 1

*Partition status.clu
% 1 is a partner
*Vertices 3
1
1
2
"""


def graphml(keys, body, default="undirected"):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
        f'{keys}<graph edgedefault="{default}">{body}</graph></graphml>'
    )


def key(name, kind):
    return f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>'


def test_repeated_arcs_in_gml_are_counted(write):
    net = read_network(write(GML), missing=0)
    assert (net.ids.tolist(), net.n_edges, len(net.arcs), net.cleanup) == (["Zoë", "bo", "cy"], 1, 2, (1, 1))
    assert net.attributes["value"].dropna().to_dict() == {"bo": 2}
    assert read_network(write(GML), id_attribute="id").ids.tolist() == [1, 2, 5]
    assert read_network(write(GML.replace("cy", "bo"))).ids.tolist() == [1, 2, 5]


def test_pajek_without_vertex_lines_keeps_its_isolates(write):
    net = read_network(write("*Vertices 5\r\n*Arcs\r\n1 2\r\n2 1\r\n\r\n2 3\r\n"))
    assert (net.ids.tolist(), len(net.arcs), net.n_edges) == ([1, 2, 3, 4, 5], 3, 2)


@pytest.mark.parametrize(
    "links",
    [
        "*Arcs\n1 2 4\n*Edges\n2 3\n",
        "*Edges\n2 3\n*Arcs\n1 2 4\n*Edges\n",
        "*Matrix\n0 4 0\n0 0 1\n0 1 0\n",
        "*Edgeslist\n2 3\n*arcs\n1 2 4",
    ],
)
def test_pajek_sections_come_in_any_order(write, links):
    net = read_network(write("*Vertices 3\n" + links), weight=True)
    assert (net.arcs.tolist(), net.weights.tolist()) == ([[0, 1], [1, 2], [2, 1]], [4, 1])


def test_pajek_relations_are_never_mixed(write):
    path = write(FIRM, "firm.paj")
    with pytest.raises(hb.InputError, match=r"'advice', 'friendship'.*firm.paj#advice"):
        read_network(path)
    assert named_edges(read_network(f"{path}#advice")) == pairs(("ann", "cy"), ("ann", "bo"))
    friends = read_network(f"{path}#Friendship")
    assert named_edges(friends) == pairs(("bo", "cy"))
    assert friends.attributes.to_dict() == {"status": {"ann": 1, "bo": 1, "cy": 2}}


@pytest.mark.parametrize(
    "space",
    ["www.gexf.net/1.1draft", "www.gexf.net/1.2draft", "gexf.net/1.2", "gexf.net/1.3", "www.gexf.net/1.3"],
)
def test_every_version_of_gexf(write, space):
    content = f"""<gexf xmlns="http://{space}"><graph defaultedgetype="undirected">
    <attributes class="node">
      <attribute id="0" title="dorm" type="integer"><default>7</default></attribute>
    </attributes>
    <nodes>
      <node id="0" label="Ann"><attvalues><attvalue for="0" value="1"/></attvalues></node>
      <node id="1" label="Bo"/>
    </nodes>
    <edges><edge id="0" source="0" target="1"/></edges></graph></gexf>"""
    net = read_network(write(content), weight="weight")
    assert (net.edges.tolist(), net.weights.tolist()) == ([[0, 1]], [1])
    assert net.attributes.to_dict() == {"dorm": {0: 1, 1: 7}, "label": {0: "Ann", 1: "Bo"}}
    assert read_network(write(content), id_attribute="label").ids.tolist() == ["Ann", "Bo"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_graphml_values_stay_as_written(write, encoding):
    keys = key("pos", "vector_float") + key("ill", "boolean") + key("id", "long")
    body = """<node id="é &amp; f"><data key="ill">false</data><data key="id">9007199254740993</data></node>
    <node id="007"/><edge id="e0" source="007" target="é &amp; f"/>"""
    net = read_network(write(graphml(keys, body).encode(encoding)))
    assert (net.ids.tolist(), net.n_edges, net.notes) == (["é & f", "007"], 1, ())
    assert net.attributes.loc["é & f", ["ill", "id_"]].tolist() == [False, 9007199254740993]
    assert net.attributes.loc["007"].isna().all()


def test_mixed_graphml_claims_no_direction(write):
    body = '<node id="a"/><node id="b"/><edge source="a" target="b" directed="false"/>'
    assert read_network(write(graphml("", body, "directed"))).arcs is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GML[:-1], "as GML: Parse error"),
        (GML + "\ngraph [ node [ id 1 ] ]", "more than one graph"),
        ("graph [ ]", "no nodes"),
        (graphml("", '<node id="a"><graph><node id="b"/></graph></node>'), "groups"),
        (graphml("", '<node id="a"/>')[:-5], "as GraphML"),
        ('<!DOCTYPE a [<!ENTITY a "b">]><gexf >&a;</gexf>', "entities"),
        ("<gexf ><graph>", "as GEXF"),
        ("% note\n*Vertices 2\n\n*Edges\n1 2\nann bo\n2 1\n", "line 6"),
        ("*Vertices 2\n*Edges\n0 1\n", "Invalid vertex"),
        ("*Edges\n1 2\n", "Vertices"),
        ("*Vertices 2\n*Matrix\n0 1\n", "4 entries"),
        ("*Vertices 2\n*Edges\n1 2\n*Network b\n*Vertices 3\n*Edges\n1 3\n", "2 networks"),
        ("*Vertices 2\n*Edges\n1 2\n*Partition a\n*Vertices 1\n1\n", "each node one value"),
    ],
)
def test_a_faulty_file_is_refused(write, content, message):
    with pytest.raises(hb.InputError, match=message):
        read_network(write(content))


@pytest.mark.parametrize(
    "option",
    [{"header": True}, {"ends": (1, 2)}, {"comments": True}, {"directed": True}, {"weight": "hours"}],
)
def test_no_option_is_ignored(write, option):
    with pytest.raises(hb.InputError, match=r"does not apply|undirected|no edge attribute"):
        read_network(write("*Vertices 2\n*Edges\n1 2\n"), **option)
