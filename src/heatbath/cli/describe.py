"""``heatbath describe``."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import heatbath as hb
from heatbath.cli.options import DEFAULT_READING, NetworkOptions, network_lines, network_record
from heatbath.cli.terminal import report

if TYPE_CHECKING:
    from heatbath.network.homophily import Homophily

_MOST_LABELS_PRINTED = 12
_MOST_LABELS_IN_JSON = 256


def describe(
    network: str,
    /,
    *,
    attribute: list[str] | None = None,
    permutations: int = 999,
    seed: int | None = None,
    json: bool = False,
    reading: NetworkOptions = DEFAULT_READING,
) -> None:
    """Show a network's size, components and clean-up, and the homophily of its attributes.

    Parameters
    ----------
    network
        An edge list, or an example such as karate, torus:64x64 or random:1000,10.
    attribute
        An attribute to measure. May be repeated; all of them by default.
    permutations
        How many shuffles test each assortativity. 0 skips the test.
    seed
        The same seed gives the same shuffles. Without one, a seed is chosen and printed.
    json
        Print the summary as JSON.
    """
    from heatbath.arguments import whole_number
    from heatbath.engine.seeds import resolve_seed

    whole_number("permutations", permutations)
    net, seed = reading.read(network), resolve_seed(seed)
    sizes, degrees = net.component_sizes, net.degrees
    shape = {
        "components": len(sizes),
        "largest_component": sizes.max(),
        "isolates": (degrees == 0).sum(),
        "mean_degree": degrees.mean(),
        "largest_degree": degrees.max(),
    }
    record = {"network": network_record(net) | net.cleanup._asdict() | shape, "attributes": {}}
    lines = network_lines(net) | {
        "Components": f"{len(sizes):,}; largest {sizes.max():,} nodes; {shape['isolates']:,} isolated",
        "Degree": f"mean {degrees.mean():.2f}, largest {degrees.max():,}",
    }
    details: list[str] = []
    for name in attribute or net.attributes.columns:
        if not attribute and net.attributes[name].isna().all():
            record["attributes"][name] = {"missing": net.n_nodes}
            details += ["", f"No node has a value for {name!r}."]
            continue
        measured = hb.homophily(net, name)
        record["attributes"][str(measured.name)], text = _describe_attribute(measured, permutations, seed)
        details += ["", *text]
    report(record, lines, as_json=json)
    if details and not json:
        print("\n".join(details))


def _describe_attribute(
    measured: "Homophily", permutations: int, seed: int
) -> tuple[dict[str, Any], list[str]]:
    from heatbath.output.tables import records

    defined = {
        name: None if name in measured.undefined else value for name, value in measured.measures().items()
    }
    labels = records(measured.by_label().reset_index(names="label"))
    record: dict[str, Any] = {"missing": measured.n_missing, "edges": measured.n_edges, **defined}
    record |= {"undefined": measured.undefined, "labels": labels, "notes": measured.notes}
    text = [str(measured)]
    if permutations and "assortativity" not in measured.undefined:
        test = measured.permutation_test(permutations, rng=seed)
        record["permutation_test"] = asdict(test) if test.permutations else None
        text.append(
            f"  Shuffled, the assortativity is {test.mean:.4f} ± {test.standard_deviation:.4f}: "
            f"two-sided p = {test.p_value:.3g} from {test.permutations:,} permutations, seed {seed}."
        )
    if "mixing_matrix" in measured.undefined:
        return record, text
    if len(labels) <= _MOST_LABELS_IN_JSON:
        record["mixing_matrix"] = measured.mixing_matrix.to_numpy()
    if len(labels) <= _MOST_LABELS_PRINTED:
        matrix = measured.mixing_matrix.to_string(float_format="{:.3f}".format)
        text += ["  Mixing matrix:", *(f"  {line}" for line in matrix.splitlines())]
    else:
        text.append(
            f"  The mixing matrix is too large to print. --json has it, up to {_MOST_LABELS_IN_JSON} labels."
        )
    return record, text
