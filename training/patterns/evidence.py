"""Whether one label's writers use a pattern at another rate than the rest.

Texts are compared only within a stratum, such as one prompt at one level, and the strata are added up with Mantel and
Haenszel's weights. Variances are sums over authors, so that one writer's habit is weak evidence however often it shows.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

Z_95 = 1.96
BURST = 3  # a text's uses count up to one, plus so many times what the corpus's rate would give it


@dataclass(frozen=True)
class Rates:
    """Uses in 1,000 words, and their ratio with its 95% interval."""

    rate: float
    other_rate: float
    ratio: float
    low: float
    high: float


class Contrast:
    """The texts that are `inside` against the others. Every array has a value for each text."""

    def __init__(self, inside: np.ndarray, words: np.ndarray, author: np.ndarray, stratum: np.ndarray) -> None:
        self._inside, self._words, self._author, self._stratum = inside, words, author, stratum
        self._stratum_words = np.bincount(stratum, words).clip(1)
        self._share = (np.bincount(stratum, words * inside) / self._stratum_words)[stratum]
        # Above 0 inside, below 0 outside, and 0 where the stratum has nothing to compare with.
        self.weights = (inside - self._share) * (words > 0)
        self._sides = (self.weights.clip(0), (-self.weights).clip(0))
        # A stratum's own rate fits its texts too well, the more so the fewer they are.
        texts = np.bincount(stratum, words > 0)
        self._widening = np.sqrt(texts / (texts - 1).clip(1))[stratum]

    def without(self, texts: np.ndarray) -> "Contrast":
        return Contrast(self._inside, self._words * ~texts, self._author, self._stratum)

    def residuals(self, counts: np.ndarray) -> np.ndarray:
        counts = counts * (self._words > 0)
        return counts - self._words * (np.bincount(self._stratum, counts) / self._stratum_words)[self._stratum]

    def z(self, counts: np.ndarray) -> float:
        """With the larger variance: Welch's allows for a few heavy users, the pooled one for a few non-users."""
        # Whoever uses a word once is likely to again, which is no further evidence.
        counts = np.minimum(counts, 1 + BURST * self._words * counts.sum() / max(self._words.sum(), 1))
        residuals = self.residuals(counts) * self._widening
        pooled = self._by_author(residuals * np.sqrt(self._share * (1 - self._share)))
        variance = max(pooled, sum(self._spread(weights, residuals) for weights in self._sides))
        return float(self.weights @ counts / np.sqrt(variance)) if variance > 1e-12 else 0.0

    def rough_z(self, counts: sparse.csr_matrix) -> np.ndarray:
        """For each column of (texts, patterns) at once, taking every use as independent."""
        return self.weights @ counts / np.sqrt((self._share * (1 - self._share)) @ counts).clip(1e-6)

    def rates(self, counts: np.ndarray) -> Rates:
        """The ratio adds half a use to each side, since one may have none."""
        rates, logs, variance = [], [], 0.0
        for weights in self._sides:
            uses, words = weights @ counts, weights @ self._words
            half = 0.5 * (weights**2 @ self._words) / words
            variance += (max(self._spread(weights, counts), weights**2 @ counts) + 2 * half**2) / (uses + half) ** 2
            rates.append(float(1000 * uses / words))
            logs.append(np.log(uses + half))
        ratio, low, high = np.exp(logs[0] - logs[1] + np.array([0, -Z_95, Z_95]) * np.sqrt(variance)).tolist()
        return Rates(rates[0], rates[1], ratio, low, high)

    def _spread(self, weights: np.ndarray, counts: np.ndarray) -> float:
        """The variance of one side's weighted sum."""
        rate = float(weights @ counts) / max(float(weights @ self._words), 1e-12)
        authors = int(np.count_nonzero(np.bincount(self._author, weights)))
        return self._by_author(weights * (counts - rate * self._words)) * authors / max(authors - 1, 1)

    def _by_author(self, values: np.ndarray) -> float:
        return float((np.bincount(self._author, values) ** 2).sum())
