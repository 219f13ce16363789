"""From a formula to its outcome and terms. formulaic parses it and builds the covariates."""

import re
import warnings
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError
from formulaic.transforms import TRANSFORMS
from formulaic.utils.stateful_transforms import stateful_eval

from heatbath.errors import InputError
from heatbath.inference.terms import Flags, Floats, Outcome, Terms
from heatbath.inference.vocabulary import EDGE_TERMS, NODE_TERMS, EdgeTerm, Vocabulary
from heatbath.network.network import Network
from heatbath.network.phrases import counted, listed

MOST_LABELS, MOST_PARAMETERS = 64, 256
_EDGE_CALL = re.compile(rf"\b({'|'.join(EDGE_TERMS)})\(")
# Quoted text is skipped, except in Q(), and so are the names of functions and of keywords.
_VARIABLE = re.compile(
    r"""\bQ\('([^']*)'\)|\bQ\("([^"]*)"\)|'[^']*'|"[^"]*"|`([^`]+)`|(?<![\w.])(\w+)\b(?!\(|=[^=])"""
)


def read_formula(network: Network, formula: str, fixed: Iterable[Hashable] | None) -> tuple[Terms, Outcome]:
    if not isinstance(formula, str):
        raise InputError(f"The formula must be text, such as 'smoke ~ contagion()', not {formula!r}.")
    with _explained(network, formula):
        parsed: Any = Formula(formula)
        left, right = getattr(parsed, "lhs", None), getattr(parsed, "rhs", None)
        if not (isinstance(left, SimpleFormula) and isinstance(right, SimpleFormula)) or (
            [len(term.factors) for term in left] != [1]
        ):
            raise InputError(f"Write one outcome, ~ and the terms, as in 'y ~ contagion()', not {formula!r}.")
        observed = _evaluate_outcome(network, left[0].factors[0])
        outcome = _outcome(network, str(left), observed, fixed)
        _refuse_outcome_as_covariate(network, left[0].factors[0], right)
        return _terms(network, list(right), observed.dtype), outcome


@contextmanager
def _explained(network: Network, formula: str) -> Iterator[None]:
    """A formula holds the user's Python, which may raise anything."""
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="error"):
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error.__cause__, InputError):
            raise error.__cause__ from None
        reason = str(error).splitlines()[0] if isinstance(error, FormulaicError) else repr(error)
        raise InputError(
            f"Cannot use the formula {formula!r}: {reason}\n"
            f"The nodes' attributes are {listed(network.attributes.columns, 20) or 'none'}. "
            f"The network terms are {', '.join(f'{name}()' for name in NODE_TERMS + EDGE_TERMS)}."
        ) from None


def _columns_in(network: Network, factor: Any) -> list[str]:
    looked_up = factor.eval_method.value == "lookup"
    names = [factor.expr] if looked_up else ["".join(groups) for groups in _VARIABLE.findall(factor.expr)]
    return [name for name in names if name in network.attributes]


def _refuse_outcome_as_covariate(network: Network, outcome: Any, right: Any) -> None:
    """That of the neighbours would be pseudo-likelihood in disguise, with its naive standard errors."""
    own = set(_columns_in(network, outcome))
    for factor in (factor for term in right for factor in term.factors):
        shared = own.intersection(_columns_in(network, factor))
        if shared and "neighbours(" in factor.expr:
            raise InputError(
                f"{factor} would treat the neighbours' outcomes as given, though they depend on the node's "
                "own. Use contagion() or homophily()."
            )
        if shared and shared == own:
            raise InputError(
                f"{factor} uses the outcome, which cannot explain itself. A term that couples nodes already "
                "refers to it, as in contagion() or homophily()."
            )


def _evaluate_outcome(network: Network, factor: Any) -> "pd.Categorical[Any]":
    """An outcome is missing wherever a column in it is, although ``NaN > 1`` is merely false."""
    table = network.attribute_table()
    known = table[_columns_in(network, factor)].notna().all(axis=1).to_numpy()
    table = table[known]
    if factor.eval_method.value == "lookup":
        if factor.expr not in table:
            raise FormulaicError(f"No attribute is named {factor.expr!r}.")
        values = table[factor.expr]
    else:
        names = {**TRANSFORMS, "C": _with_levels, "Q": table.__getitem__, **dict(table.items())}
        values = pd.Series(stateful_eval(factor.expr, names, None, None, None), index=table.index)
    present = pd.Categorical(values)
    codes = np.full(network.n_nodes, -1)
    codes[known] = present.codes
    return pd.Categorical.from_codes(codes, dtype=present.dtype)


def _with_levels(column: "pd.Series[Any]", levels: Iterable[Hashable] | None = None) -> "pd.Series[Any]":
    """What C() means for an outcome."""
    if levels is None:
        return column
    dtype = pd.CategoricalDtype(list(levels))
    if len(others := column[~column.isin(dtype.categories)].unique()):
        raise InputError(f"The outcome's levels leave out its label {listed(others)}.")
    return column.astype(object).astype(dtype)


def _outcome(network: Network, name: str, observed: Any, fixed: Iterable[Hashable] | None) -> Outcome:
    labels, missing = observed.categories, observed.codes < 0
    if not 2 <= len(labels) <= MOST_LABELS:
        raise InputError(
            f"The outcome {name} must have from 2 to {MOST_LABELS} labels, "
            f"but has {len(labels):,}: {listed(labels) or 'it is missing everywhere'}."
        )
    held = _fixed_nodes(network, fixed)
    if (held & missing).any():
        raise InputError(
            f"The node {listed(network.ids[held & missing])} is fixed, but its {name} is missing."
        )
    if (held | missing).all():
        raise InputError(f"Nothing is left to fit: every node is fixed, or its {name} is missing.")
    return Outcome(name, np.maximum(observed.codes, 0).astype(np.uint8), missing, held, len(labels))


def _fixed_nodes(network: Network, fixed: Any) -> Flags:
    ids = list(fixed) if pd.api.types.is_list_like(fixed) else [] if fixed is None else [fixed]
    # Ids that repeat are far more often labels, or a mask of zeros and ones.
    repeats = pd.Series(ids, dtype=object).duplicated().any()
    if isinstance(fixed, Mapping) or repeats or pd.api.types.infer_dtype(ids) == "boolean":
        raise InputError(
            "fixed must list the ids of the nodes to condition on, each once, as network.ids[mask] does."
        )
    held = np.zeros(network.n_nodes, bool)
    held[network.index_of(ids)] = True
    return held


def _terms(network: Network, right: list[Any], dtype: pd.CategoricalDtype) -> Terms:
    vocabulary, labels = Vocabulary(network, dtype), dtype.categories
    calls = [term for term in right if _EDGE_CALL.search(str(term))]
    table = _covariates(network, [term for term in right if term not in calls], vocabulary)
    covariates, degrees = table.to_numpy(np.float64), vocabulary.activity()
    vocabulary.has_activity = np.allclose(covariates @ np.linalg.lstsq(covariates, degrees)[0], degrees)
    edge_terms = {str(call): _edge_term(network, call, vocabulary) for call in calls}
    layers = _layers(network, edge_terms)

    by_node = [
        (f"{name}{suffix}", column, scores)
        for column, name in enumerate(table)
        for suffix, scores in _contrasts(labels, None if name == "Intercept" else vocabulary.scores).items()
    ]
    by_edge = [
        (f"{name}{suffix}", min(layer, layers.shape[1] - 1), pattern)
        for layer, (name, term) in enumerate(edge_terms.items())
        for suffix, pattern in term.patterns.items()
    ]
    names = [name for name, _, _ in by_node + by_edge]
    if not 1 <= len(names) <= MOST_PARAMETERS:
        raise InputError(f"The formula must give from 1 to {MOST_PARAMETERS} parameters, not {len(names):,}.")
    on_nodes = np.zeros((len(names), len(labels), table.shape[1]))
    on_edges = np.zeros((len(names), layers.shape[1], len(labels), len(labels)))
    for term, (_, column, scores) in enumerate(by_node):
        on_nodes[term, :, column] = scores
    for term, (_, layer, pattern) in enumerate(by_edge, len(by_node)):
        on_edges[term, layer] = pattern
    return Terms(network, labels.to_numpy(), names, covariates, layers, on_nodes, on_edges)


def _covariates(network: Network, terms: list[Any], vocabulary: Vocabulary) -> pd.DataFrame:
    used = [name for term in terms for factor in term.factors for name in _columns_in(network, factor)]
    for name in used:
        _require(network, name, network.attributes[name].notna().to_numpy(), "is missing")
    context = vocabulary.functions(NODE_TERMS)
    # An attribute would hide the function of the same name.
    hiding = [name for name in context if name in network.attributes and name not in used]
    data = network.attribute_table().drop(columns=hiding)
    for name in used:
        data[name] = _plain(data[name])
    table = pd.DataFrame(SimpleFormula(terms).get_model_matrix(data, context=context, na_action="raise"))
    for heading, column in table.items():
        _require(network, heading, np.isfinite(column.to_numpy(np.float64)), "is not finite")
    return table.reindex(data.index)


def _plain(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """formulaic takes some text for numbers and boxed numbers for categories, and codes empty levels."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_unused_categories()
    return column.astype(str) if pd.api.types.is_string_dtype(column) else column.infer_objects()


def _require(network: Network, name: Hashable, good: Flags, fault: str) -> None:
    if not good.all():
        raise InputError(
            f"The covariate {name} {fault} at {counted(int((~good).sum()), 'node')}: "
            f"{listed(network.ids[~good], 10)}. Fill it in, or leave the term out."
        )


def _edge_term(network: Network, call: Any, vocabulary: Vocabulary) -> EdgeTerm:
    if len(call.factors) > 1 or not _EDGE_CALL.match(str(call)):
        raise InputError(f"{call} is not a term: one that couples nodes must stand alone, between + signs.")
    if attributes := _columns_in(network, call.factors[0]):
        raise InputError(
            f"{call} compares the outcome at an edge's ends, and cannot use {listed(attributes)}."
        )
    term: EdgeTerm = stateful_eval(str(call), vocabulary.functions(EDGE_TERMS), None, None, None)
    return term


def _layers(network: Network, edge_terms: dict[str, EdgeTerm]) -> Floats:
    """A field has one matrix over the labels, so terms may differ in that or in their weights, not both."""
    weights = [term.weights for term in edge_terms.values()] or [np.zeros(network.n_edges)]
    if all(np.array_equal(weights[0], other) for other in weights):
        return weights[0][:, None]
    if not all(name.startswith("contagion") for name in edge_terms):
        raise InputError(f"{listed(edge_terms)} cannot be fitted together: only contagion counts arcs.")
    return np.column_stack(weights)


def _contrasts(labels: "pd.Index[Any]", scores: Floats | None) -> dict[str, Floats]:
    """How a covariate acts: on the label's score, or on each label against the first."""
    if scores is not None:
        return {"": scores}
    suffixes = [""] if len(labels) == 2 else [f"[{label}]" for label in labels[1:]]
    return dict(zip(suffixes, np.eye(len(labels))[1:], strict=True))
