"""Bootstrap intervals and paired tests. Authors are resampled whole, since their texts are not independent."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firstlang.training.evaluation import metrics

RESAMPLES = 2000
SWAPS = 5000
MOST_UNITS = 1000  # more authors are dealt into so many lots, whose sums vary just as theirs do
TAIL = 0.025


@dataclass(frozen=True)
class Measure:
    """A figure that follows from sums over documents, so that a resample is one weighted sum."""

    tallies: np.ndarray  # (documents, sums)
    of: Callable[[np.ndarray], np.ndarray]  # from (..., sums)
    is_share: bool = False


@dataclass(frozen=True)
class Difference:
    """One system's figure minus another's, with its 95% interval and a two-sided p."""

    system: float
    other: float
    difference: float
    low: float
    high: float
    p: float


def mean(values: np.ndarray) -> Measure:
    return Measure(np.c_[values, np.ones(len(values))], lambda sums: sums[..., 0] / sums[..., 1], values.dtype == bool)


def macro_f1(predicted: np.ndarray, targets: np.ndarray, labels: int) -> Measure:
    def of(sums: np.ndarray) -> np.ndarray:
        right, named = sums[..., :labels], sums[..., labels:]
        return (2 * right / named.clip(1)).sum(axis=-1) / (named > 0).sum(axis=-1)

    one = np.eye(labels, dtype=np.uint8)
    return Measure(np.c_[one[predicted] * one[targets], one[predicted] + one[targets]], of, is_share=True)


def calibration_error(probabilities: np.ndarray, targets: np.ndarray) -> Measure:
    confidence, right, bins = metrics.confidence_bins(probabilities, targets)
    gaps = np.zeros((len(targets), len(bins)))
    for place, rows in enumerate(bins):
        gaps[rows, place] = confidence[rows] - right[rows]
    return Measure(np.c_[gaps, np.ones(len(gaps))], lambda sums: np.abs(sums[..., :-1]).sum(axis=-1) / sums[..., -1])


class Authors:
    """`unit` has a number for each document, which its author's documents share."""

    def __init__(self, unit: np.ndarray, seed: int = 0) -> None:
        unit, self._seed = np.unique(unit, return_inverse=True)[1], seed
        self.count = int(unit.max()) + 1
        self._lots = min(self.count, MOST_UNITS)
        self._lot = np.random.default_rng(seed).permutation(self.count)[unit] % self._lots

    def interval(self, measure: Measure) -> list[float]:
        low, high = np.quantile(measure.of(self._drawn @ self._sums(measure)), [TAIL, 1 - TAIL]).tolist()
        if measure.is_share:  # resampling answers that are all right shows no doubt, where the exact interval has some
            surest = TAIL ** (1 / self.count)
            return [min(low, surest), max(high, 1 - surest)]
        return [low, high]

    def difference(self, measure: Measure, other: Measure) -> Difference:
        """The test swaps each author's answers between the two at random, which changes nothing if they are alike."""
        ours, theirs, of = self._sums(measure), self._sums(other), measure.of
        value, other_value = float(of(ours.sum(axis=0))), float(of(theirs.sum(axis=0)))
        low, high = np.quantile(of(self._drawn @ ours) - of(self._drawn @ theirs), [TAIL, 1 - TAIL]).tolist()
        moved = self._swaps @ (ours - theirs)
        by_chance = of(ours.sum(axis=0) - moved) - of(theirs.sum(axis=0) + moved)
        p = (1 + int((np.abs(by_chance) >= abs(value - other_value) - 1e-12).sum())) / (1 + SWAPS)
        return Difference(value, other_value, value - other_value, low, high, p)

    def _sums(self, measure: Measure) -> np.ndarray:
        return np.array([np.bincount(self._lot, column, self._lots) for column in measure.tallies.T]).T

    @cached_property
    def _drawn(self) -> np.ndarray:
        shares = np.full(self._lots, 1 / self._lots)
        return np.random.default_rng([self._seed, 1]).multinomial(self._lots, shares, RESAMPLES).astype(float)

    @cached_property
    def _swaps(self) -> np.ndarray:
        return np.random.default_rng([self._seed, 2]).integers(0, 2, (SWAPS, self._lots)).astype(float)
