"""Groups of options that several commands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

import heatbath as hb
from heatbath.errors import InputError

if TYPE_CHECKING:
    from heatbath import Network, PairwiseMRF


@Parameter(name="*", group="Reading the network")
@dataclass(frozen=True, kw_only=True)
class NetworkOptions:
    """
    Attributes
    ----------
    nodes
        A table with a row per node: its id and its attributes.
    weight
        The column of edge weights. Without a header, columns are numbered from 1.
    missing
        A code for a missing attribute. May be repeated.
    directed
        Keep each edge's direction.
    repeats
        How to combine the weights of a repeated edge.
    ends
        The two columns that hold an edge's ends.
    id_column
        The node table's column of ids.
    keep_unmatched
        Accept a node table although it and the edges each have ids that the other lacks.
    separator
        The edge list's separator, if it cannot be worked out.
    header
        Whether the edge list has a header.
    nodes_separator
        The node table's separator.
    nodes_header
        Whether the node table has a header.
    decimal
        The decimal mark.
    comments
        Whether lines that start with # or % are comments.
    """

    nodes: Path | None = None
    weight: str | None = None
    missing: list[str] | None = None
    directed: bool = False
    repeats: Literal["sum", "mean", "min", "max"] | None = None
    ends: tuple[str, str] | None = None
    id_column: str | None = None
    keep_unmatched: bool = False
    separator: str | None = None
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None
    nodes_separator: str | None = None
    nodes_header: Annotated[bool | None, Parameter(negative="--no-nodes-header")] = None
    decimal: str | None = None
    comments: Annotated[bool | None, Parameter(negative="--no-comments")] = None

    def read(self, source: str) -> "Network":
        return hb.read_network(source, **asdict(self))


DEFAULT_READING = NetworkOptions()


def network_record(network: "Network") -> dict[str, Any]:
    return {"nodes": network.n_nodes, "edges": network.n_edges, "notes": network.notes}


def network_lines(network: "Network") -> dict[str, Any]:
    weighted = "" if network.weights is None else " weighted"
    return {
        "Network": f"{network.n_nodes:,} nodes, {network.n_edges:,}{weighted} edges",
        "Note": network.notes,
    }


# Each model's required options, and then its optional ones.
_TAKES = {
    "ising": (["coupling"], ["field", "fixed"]),
    "potts": (["n_labels", "beta"], ["node_energy", "fixed", "labels"]),
    "ordinal": (["n_labels", "beta"], ["power", "node_energy", "fixed", "labels"]),
    "pairwise": (["interaction"], ["beta", "node_energy", "fixed", "labels"]),
}


@Parameter(name="*", group="The model")
@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """
    Attributes
    ----------
    model
        The family. Each takes the options below that name it.
    coupling
        ising: J in exp(J sum s s + h sum s).
    field
        ising: h, which is 0 by default.
    n_labels
        potts, ordinal: the number of labels.
    beta
        potts, ordinal, pairwise: the inverse temperature.
    power
        ordinal: an edge's energy is the distance between its labels to this power, 2 by default.
    interaction
        pairwise: a file with the symmetric matrix of edge energies.
    node_energy
        potts, ordinal, pairwise: a file with a column per label, and one row or a row per node.
    labels
        potts, ordinal, pairwise: the labels' names, as low,middle,high.
    fixed
        Nodes that never change, as ann=1,bob=0.
    """

    model: Literal["ising", "potts", "ordinal", "pairwise"]
    coupling: float | None = None
    field: float | None = None
    n_labels: int | None = None
    beta: float | None = None
    power: float | None = None
    interaction: Path | None = None
    node_energy: Path | None = None
    labels: str | None = None
    fixed: str | None = None

    def __post_init__(self) -> None:
        required, optional = _TAKES[self.model]
        for verb, names in (
            ("does not take", [name for name in self.given if name not in required + optional]),
            ("needs", [name for name in required if name not in self.given]),
        ):
            if names:
                flags = " and ".join(f"--{name}".replace("_", "-") for name in names)
                raise InputError(f"--model {self.model} {verb} {flags}.")

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None and name != "model"}

    def build(self, network: "Network") -> "PairwiseMRF":
        from heatbath.network.tables import read_matrix

        readers: dict[str, Any] = {
            "interaction": read_matrix,
            "node_energy": lambda path: read_matrix(path).squeeze(),
            "labels": lambda text: [label.strip() for label in text.split(",")],
            "fixed": lambda text: {
                node: label.removeprefix("+") if self.model == "ising" else label
                for node, label in assignments("--fixed", text).items()
            },
        }
        options = {
            name: readers[name](value) if name in readers else value for name, value in self.given.items()
        }
        model: PairwiseMRF = getattr(hb, "PairwiseMRF" if self.model == "pairwise" else self.model)(
            network, **options
        )
        return model

    def __str__(self) -> str:
        return ", ".join([self.model, *(f"{name} {value}" for name, value in self.given.items())])


def assignments(option: str, text: str) -> dict[str, str]:
    """From ``a=1,b=2``."""
    values: dict[str, str] = {}
    for item in text.split(","):
        name, _, value = (part.strip() for part in item.rpartition("="))
        if not name or not value:
            raise InputError(f"Write {option} as name=value,name=value. {item!r} is not of that form.")
        if name in values:
            raise InputError(f"{option} names {name!r} twice.")
        values[name] = value
    return values
