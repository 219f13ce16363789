"""Slow and readable versions, straight from the definitions."""

import itertools
import math

import numba
import numpy as np
from scipy.linalg import expm
from scipy.special import expit, logit, logsumexp


class Enumerated:
    """Glauber dynamics on every state, in the order of `itertools.product`."""

    def __init__(self, n, n_types, log_weight):
        self.states = np.array(list(itertools.product(range(n_types), repeat=n)))
        self.places = n_types ** np.arange(n)[::-1]
        weights = np.array([log_weight(state) for state in self.states])
        self.log_z = logsumexp(weights)
        self.law = np.exp(weights - self.log_z)
        self.updates = np.zeros((n, len(weights), len(weights)))
        for index, state in enumerate(self.states):
            for vertex, place in enumerate(self.places):
                options = index + place * (np.arange(n_types) - state[vertex])
                self.updates[vertex, index, options] = np.exp(weights[options] - logsumexp(weights[options]))
        self.step = self.updates.mean(axis=0)

    def index(self, values):
        return values @ self.places

    def laws(self, time, continuous=False):
        """A row for each start."""
        if continuous:
            return expm(time * (self.step - np.eye(len(self.step))))
        return np.linalg.matrix_power(self.step, time)

    def distances(self, time, continuous=False):
        return np.abs(self.laws(time, continuous) - self.law).sum(axis=1) / 2


def enumerate_vertex(model):
    def log_weight(state):
        ones, n = int(state.sum()), model.n
        reward = sum(alpha * math.comb(ones, j + 1) / n**j for j, alpha in enumerate(model.alphas, 1))
        return reward + ones * math.log(model.p) + (n - ones) * math.log1p(-model.p)

    return Enumerated(model.n, 2, log_weight)


def tie_totals(model, state):
    ties = model.ties
    edges = sum(ties[a, b] for a, b in itertools.combinations(state, 2))
    triangles = sum(ties[a, b] * ties[b, c] * ties[a, c] for a, b, c in itertools.combinations(state, 3))
    return np.array([edges, triangles])


def enumerate_multitype(model):
    def log_weight(state):
        scales = [model.alphas[0] / model.n, model.alphas[1] / model.n**2]
        return tie_totals(model, state) @ scales + np.log(model.prior[state]).sum()

    return Enumerated(model.n, len(model.ties), log_weight)


def count_moves(model):
    """The chances that the count rises and falls, and its stationary law, for 0 to n ones."""
    n = model.n
    pulls = [sum(a * (math.comb(s, j) / n**j) for j, a in enumerate(model.alphas, 1)) for s in range(n)]
    fields = logit(model.p) + np.array(pulls)
    up = np.append((n - np.arange(n)) / n * expit(fields), 0)
    down = np.append(0, np.arange(1, n + 1) / n * expit(-fields))
    weights = np.append(0, np.cumsum(np.log(up[:-1] / down[1:]), dtype=np.longdouble))
    law = np.exp(weights - weights.max())
    return up, down, (law / law.sum()).astype(float)


def stepped_mixing_time(model, epsilon=0.25):
    """Push the law of the count forward from each extreme, one step at a time."""
    return max(_steps_until(*count_moves(model), start, epsilon) for start in (0, model.n))


@numba.njit
def _steps_until(up, down, stationary, start, epsilon):
    # One cell of padding at each end. Only the window that holds mass is stepped.
    rise, fall, stay, law, following = np.zeros((5, len(up) + 2))
    rise[1:-1], fall[1:-1], stay[1:-1] = up, down, 1 - up - down
    law[start + 1] = 1
    low, high, time = start + 1, start + 2, 0
    while 1 - _overlap(law[low:high], stationary[low - 1 : high - 1]) > epsilon:
        low, high = max(low - 1, 1), min(high + 1, len(law) - 1)
        for k in range(np.uint64(low), np.uint64(high)):
            before, after = k - np.uint64(1), k + np.uint64(1)
            following[k] = law[before] * rise[before] + law[k] * stay[k] + law[after] * fall[after]
        law, following = following, law
        while law[low] < 1e-30:
            law[low] = following[low] = 0
            low += 1
        while law[high - 1] < 1e-30:
            law[high - 1] = following[high - 1] = 0
            high -= 1
        time += 1
    return time


@numba.njit(fastmath=True)
def _overlap(law, stationary):
    total = 0.0
    for k in range(len(law)):
        total += min(law[k], stationary[k])
    return total
