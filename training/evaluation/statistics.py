"""Bootstrap intervals and paired tests. Authors are resampled whole, since their texts are not independent."""

from dataclasses import astuple, dataclass

import numpy as np
from firstlang.training.data.splitting import units
from firstlang.training.evaluation import metrics
from firstlang.training.evaluation.answers import Scored

RESAMPLES = 500
SIGN_FLIPS = 5000


@dataclass(frozen=True)
class Difference:
    """A model's mean minus the default model's."""

    mean: float
    low: float
    high: float
    p: float


def intervals(scored: Scored) -> dict[str, list[tuple[float, float, float]]]:
    """For each model and figure: its value, and its 95% interval."""
    rng, unit = np.random.default_rng(0), units(scored.documents)
    drawn: dict[str, list[tuple[float, ...]]] = {model: [] for model in scored.probabilities}
    for _ in range(RESAMPLES):
        times = np.bincount(rng.integers(0, unit.max() + 1, unit.max() + 1), minlength=unit.max() + 1)
        rows = np.repeat(np.arange(len(unit)), times[unit])
        for model, probabilities in scored.probabilities.items():
            figures = metrics.figures(probabilities[rows], scored.candidates[model][rows], scored.targets[rows])
            drawn[model].append(astuple(figures))
    return {
        model: list(zip(astuple(scored.figures[model]), *np.quantile(values, [0.025, 0.975], axis=0), strict=True))
        for model, values in drawn.items()
    }


def paired_tests(scored: Scored) -> dict[str, tuple[Difference, Difference]]:
    """Each other model against the default, in accuracy and in log loss."""
    unit = units(scored.documents)
    right = {m: (p.argmax(axis=1) == scored.targets).astype(float) for m, p in scored.probabilities.items()}
    loss = {m: metrics.losses(p, scored.targets) for m, p in scored.probabilities.items()}
    return {
        model: (
            paired_difference(right[model] - right[scored.default], unit),
            paired_difference(loss[model] - loss[scored.default], unit),
        )
        for model in scored.probabilities
        if model != scored.default
    }


def paired_difference(differences: np.ndarray, unit: np.ndarray) -> Difference:
    """A bootstrap interval, and a two-sided p from flipping each author's sign at random."""
    rng = np.random.default_rng(0)
    sums, sizes = np.bincount(unit, differences), np.bincount(unit)
    draws = (rng.integers(0, len(sums), len(sums)) for _ in range(RESAMPLES))
    low, high = np.quantile([sums[rows].sum() / sizes[rows].sum() for rows in draws], [0.025, 0.975])
    flipped = np.array([sums @ (2 * rng.integers(0, 2, len(sums)) - 1) for _ in range(SIGN_FLIPS)])
    p = (1 + (np.abs(flipped) >= abs(sums.sum()) - 1e-12).sum()) / (1 + SIGN_FLIPS)
    return Difference(float(differences.mean()), float(low), float(high), float(p))
