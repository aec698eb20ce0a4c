"""Dual coordinate descent (Hsieh and others, 2008) on the features themselves, for many labels in each pass.

Each learner minimises ½ aᵀ(K + ridge I)a - wantedᵀa within bounds on the duals a; its weights are Xᵀa.
The features are centred in the arithmetic alone, which removes K's largest eigenvalue and so most of the passes.
"""

from typing import NamedTuple

import numpy as np

from firstlang.models.text.compiling import compiled
from firstlang.training.data.splitting import Split
from firstlang.training.members.solvers.job import Job, Weights
from firstlang.training.members.solvers.lanes import LANES, Rows, add, announce, multiply, squared_lengths

# A label's gradient in the last pass, as a share of its targets' spread. At 0.05 the scores are within about
# a fiftieth of their own spread. The baseline is cheap, and comes here for small corpora too.
TOLERANCES = {"ridge": 0.05, "svm": 0.05, "baseline": 0.0002}
FEW_FEATURES = 0.3  # scales that where rows outnumber features: passes are cheap there, and errors larger
MOST_PASSES = 300


class Dual(NamedTuple):
    wanted: np.ndarray  # (rows, labels), as are the bounds
    low: np.ndarray
    high: np.ndarray
    ridge: float


class Centre(NamedTuple):
    """The mean row, by its inner products."""

    with_row: np.ndarray
    with_itself: float


class DescentSolver:
    """Memory grows with the non-zero features. Every fit starts from zero, so none knows its held rows' labels."""

    def __init__(self, job: Job) -> None:
        self.job, self.rows = job, Rows(job.blocks)
        self.weights = self.rows.zero_weights()
        self.lengths = squared_lengths(self.rows.layout, job.trainable)
        self.free_bias = job.learner != "baseline"  # the shared task's LinearSVC penalises its bias
        share = np.zeros((job.trainable, LANES), np.float32)
        share[:, 0] = self.free_bias / job.trainable
        _add_rows(self.rows.layout, self.weights, share)
        self.mean = self.weights[:, 0].copy()
        with_row = _scores(self.rows.layout, np.arange(len(job.targets)), self.weights)[:, 0].astype(float)
        self.centre = Centre(with_row, float(with_row[: job.trainable].mean()))

    def held_scores(self, split: Split, penalty: float) -> np.ndarray:
        scores = np.empty((len(split.held), self.job.labels), np.float32)
        for labels in self._groups():
            bias, total = self._fit(split.train, penalty, labels)
            products = _scores(self.rows.layout, split.held, self.weights)[:, : len(bias)]
            scores[:, labels] = products - np.outer(self.centre.with_row[split.held], total) + bias
        return scores

    def final_weights(self, rows: np.ndarray, penalty: float) -> Weights:
        weights, bias = np.empty((len(self.weights), self.job.labels), np.float32), np.empty(self.job.labels)
        for labels in self._groups():
            bias[labels], total = self._fit(rows, penalty, labels)
            np.outer(self.mean, -total.astype(np.float32), out=weights[:, labels])
            weights[:, labels] += self.weights[:, : len(total)]
        return Weights(np.split(weights, self.rows.bounds[1:-1]), bias)

    def _groups(self) -> list[slice]:
        return [slice(first, first + LANES) for first in range(0, self.job.labels, LANES)]

    def _fit(self, rows: np.ndarray, penalty: float, labels: slice) -> tuple[np.ndarray, np.ndarray]:
        """The bias and the duals' total. The weights are `self.weights`, less that total times the mean row."""
        dual, centre = self._dual(rows, penalty, labels), self.centre
        lengths = (self.lengths[rows] - 2 * centre.with_row[rows] + centre.with_itself).clip(0)
        # The bias is one more feature, of this squared length. To free it of its penalty, each pass
        # measures that penalty from the last pass's bias: the method of multipliers.
        constant = (lengths.mean() + dual.ridge + 0.01) / np.sqrt(len(rows)) if self.free_bias else 1.0
        duals, sums = np.zeros_like(dual.wanted), np.zeros((2, dual.wanted.shape[1]))
        total, with_mean = sums
        anchor = dual.wanted.mean(axis=0, dtype=float) * self.free_bias
        tolerance = TOLERANCES[self.job.learner] * (FEW_FEATURES if len(self.weights) < len(rows) else 1)
        enough = tolerance**2 * ((dual.wanted - anchor) ** 2).sum(axis=0) + 1e-12
        self.weights[:] = 0
        rng = np.random.default_rng(self.job.seed)
        for _ in range(MOST_PASSES):
            order = rng.permutation(len(rows))
            errors = _descend(
                self.rows.layout, rows, order, lengths, centre, constant, anchor, dual, duals, sums, self.weights
            )
            bias = anchor + constant * total
            if (errors <= enough).all():
                break
            anchor = bias * self.free_bias
        return bias - with_mean + centre.with_itself * total, total

    def _dual(self, rows: np.ndarray, penalty: float, labels: slice) -> Dual:
        job = self.job
        if job.learner == "ridge":
            wanted = np.ascontiguousarray(job.ridge_targets(rows)[:, labels], float)
            return Dual(wanted, np.full_like(wanted, -np.inf), np.full_like(wanted, np.inf), float(penalty))
        positive = job.targets[rows, None] == np.arange(job.labels)[labels]
        # SVMlight's hinge loss and C, or LinearSVC's squared hinge with C = 1.
        c, ridge = (1 / (self.lengths[rows].mean() or 1), 0.0) if job.learner == "svm" else (np.inf, 0.5)
        return Dual(
            np.where(positive, 1.0, -1.0), np.where(positive, 0, -c), np.where(positive, c * job.cost, 0), ridge
        )


@compiled
def _descend(
    layout: np.ndarray,
    rows: np.ndarray,
    order: np.ndarray,
    lengths: np.ndarray,
    centre: Centre,
    constant: float,
    anchor: np.ndarray,
    dual: Dual,
    duals: np.ndarray,
    sums: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """One pass over the rows. Returns each label's squared projected gradient."""
    scores, steps, scaled = np.zeros((3, LANES), np.float32)
    total, with_mean = sums[0], sums[1]
    errors = np.zeros(len(anchor))
    for at, i in enumerate(order):
        announce(layout, rows[order[min(at + 1, len(order) - 1)]])
        multiply(layout, rows[i], weights, scores)
        along = centre.with_row[rows[i]]
        curvature, moved = lengths[i] + constant + dual.ridge, False
        for k in range(len(anchor)):
            score = scores[k] - with_mean[k] + (centre.with_itself - along + constant) * total[k] + anchor[k]
            gradient = score + dual.ridge * duals[i, k] - dual.wanted[i, k]
            step = min(max(duals[i, k] - gradient / curvature, dual.low[i, k]), dual.high[i, k]) - duals[i, k]
            duals[i, k] += step
            total[k] += step
            with_mean[k] += step * along
            errors[k] += (step * curvature) ** 2
            steps[k] = step
            moved |= step != 0
        if moved:
            add(layout, rows[i], weights, steps, scaled)
    return errors


@compiled
def _add_rows(layout: np.ndarray, weights: np.ndarray, duals: np.ndarray) -> None:
    scaled = np.empty(LANES, np.float32)
    for row in range(len(duals)):
        add(layout, row, weights, duals[row], scaled)


@compiled
def _scores(layout: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    scores = np.empty((len(rows), LANES), np.float32)
    for i in range(len(rows)):
        multiply(layout, rows[i], weights, scores[i])
    return scores
