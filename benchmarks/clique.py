"""The vertex-weighted model's exact mixing time, against stepping its count chain with SciPy."""

from dataclasses import replace

import numpy as np
from scipy import sparse

import heatbath as hb
from benchmarks.harness import Timing, at_least, at_most, row, table, timed
from heatbath.clique import MixingTime

HIGH = hb.VertexERGM(10_000, 0.3, (1, 1))
PHASES = {
    "high": HIGH,
    "critical": hb.VertexERGM.critical(1, 0.6),
    "spinodal": hb.VertexERGM.spinodal(1, 0.2),
    "high, just past the spinodal": hb.VertexERGM(1, 0.0705, (6,)),
    "low": hb.VertexERGM(1, 0.06, (3, 8)),
}
CHECK_EVERY = 64


def stepped_mixing_time(model: hb.VertexERGM) -> int:
    """Both extreme starts as the two blocks of one DIA matrix."""
    up, down = (
        np.append(np.exp(model.count_chain.log_up), 0),
        np.append(0, np.exp(model.count_chain.log_down)),
    )
    size, stationary = 2 * (model.n + 1), model.count_law()
    step = sparse.dia_array((np.tile([up, 1 - up - down, down], 2), [-1, 0, 1]), shape=(size, size))
    laws, time = np.zeros(size), 0
    laws[[0, -1]] = 1
    for stride in CHECK_EVERY, 1:
        while True:
            ahead = laws
            for _ in range(stride):
                ahead = step @ ahead
            if np.abs(ahead.reshape(2, -1) - stationary).sum(axis=1).max() / 2 <= 1 / 4:
                break
            laws, time = np.where(ahead < 1e-30, 0, ahead), time + stride
    return time + 1


def _mixing_time(model: hb.VertexERGM, n: int) -> tuple[MixingTime, Timing]:
    results = []
    # A new model each time, since a model keeps its count chain and gap.
    timing = timed(lambda: results.append(replace(model, n=n).mixing_time()))
    return results[-1], timing


def _mixing_times() -> None:
    replace(HIGH, n=100).mixing_time()
    stepped = []
    baseline = timed(lambda: stepped.append(stepped_mixing_time(HIGH)))
    time, ours = _mixing_time(HIGH, HIGH.n)
    assert time.steps == stepped[-1]
    table(
        "The exact mixing time at n = 10,000, high phase", "steps", "heatbath", "stepping with SciPy", "speed"
    )
    row(f"{time.steps:,} by both", ours, baseline, at_least(baseline.seconds / ours.seconds, 20))
    table("At n = 1,000,000", "phase", "steps", "relative error", "time", "over the baseline at n = 10,000")
    for name, model in PHASES.items():
        time, ours = _mixing_time(model, 1_000_000)
        assert time.relative_error < 1e-5
        steps = f"{time.steps:,}" if isinstance(time.steps, int) else time.steps
        row(name, steps, f"{time.relative_error:.1g}", ours, at_most(ours.seconds / baseline.seconds, 10))


def _update_rate(model: object, **options: bool) -> str:
    chains, steps = hb.Chains(model, 1, rng=1, workers=1, **options), 2_000_000
    chains.run(steps=1)
    return timed(lambda: chains.run(steps=steps), steps).millions


def _draw_rate(model: hb.VertexERGM) -> str:
    draws = 10_000_000 // model.n
    hb.sample(model, rng=1)
    return timed(lambda: hb.sample(model, draws, rng=1, workers=1), draws * model.n).millions


def run() -> None:
    _mixing_times()
    table("Millions of vertices a second", "n", "full chain", "count only", "three types", "exact draws")
    for n in 1000, 1_000_000:
        model, types = replace(HIGH, n=n), hb.MultitypeERGM.from_interests(n, [0, 0.5, 1], alphas=(1, 1))
        rates = _update_rate(model), _update_rate(model, counts_only=True), _update_rate(types)
        row(f"{n:,}", *rates, _draw_rate(model))
