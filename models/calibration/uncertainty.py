"""How far to trust an answer: its input's length, and whether the input is like the training data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firstlang.models.arrays import Array
from firstlang.models.text.compiling import compiled
from firstlang.models.text.hashing import END, SEED, directory_of, find, roll
from firstlang.models.text.views import BOW, Text

COVERAGE = 0.9
WORDS_TO_JUDGE = 5


def candidates(probabilities: np.ndarray, thresholds: np.ndarray | None) -> np.ndarray:
    """A mask over the last axis that always holds the likeliest label."""
    if thresholds is None:
        falling = -np.sort(-probabilities)
        last = (falling.cumsum(axis=-1) < COVERAGE).sum(axis=-1, keepdims=True)
        thresholds = np.take_along_axis(falling, last, axis=-1)
    least = np.minimum(thresholds, probabilities.max(axis=-1, keepdims=True))
    return (probabilities >= least) & (probabilities > 0)


@dataclass(frozen=True)
class LengthCurve:
    """alpha, the exponent on the evidence: `floor` for one word or second, 1 from the length `full` on."""

    full: float = 0.0
    power: float = 1.0
    floor: float = 0.0  # above 0 where a vector speaks beside the text

    def alpha(self, lengths: np.ndarray | float) -> np.ndarray | float:
        if self.full <= 1:
            return np.ones_like(lengths, float)
        share = np.minimum(np.maximum(lengths - 1, 0) / (self.full - 1), 1)
        return self.floor + (1 - self.floor) * share**self.power


@dataclass(frozen=True)
class TextGuard:
    short_below: int  # words
    words: Array  # sorted hashes of the training texts' recurring words, closed by END
    least_known: float  # the share of such words below which a text is unfamiliar
    cased: bool = False  # the training texts mix capitals and lower case, so one that doesn't is unusual

    def __post_init__(self) -> None:
        if self.words.dtype != np.uint64 or self.words.ndim != 1 or END not in self.words[-1:]:
            raise ValueError("the list of familiar words is not closed")

    def known_share(self, text: Text) -> float:
        return _known(text.view(BOW), *self._search) / max(text.words, 1)

    def is_unfamiliar(self, text: Text) -> bool:
        # A short text's share is noisy, so it gets one standard error of slack.
        return text.words >= WORDS_TO_JUDGE and self.known_share(text) < self.least_known - 0.5 / text.words**0.5

    @cached_property
    def _search(self) -> tuple[np.ndarray, np.ndarray]:
        return np.array(self.words), directory_of(self.words)


@compiled
def _known(words: np.ndarray, keys: np.ndarray, directory: np.ndarray) -> int:
    known = 0
    for word in words:
        unigram = roll(SEED, word)
        known += keys[find(unigram, keys, directory)] == unigram
    return known


@dataclass(frozen=True)
class VectorGuard:
    mean: Array  # of the training vectors at unit length
    deviation: Array
    low: tuple[float, ...]  # bounds on `traits`
    high: tuple[float, ...]

    def traits(self, unit_vectors: np.ndarray) -> np.ndarray:
        """(..., 4). Noise has its energy where real vectors have little; a constant or a ramp is smooth."""
        z = (unit_vectors - self.mean) / self.deviation
        energy = (z**2).mean(axis=-1) + 1e-12
        tilt = energy / (np.average(z**2, axis=-1, weights=self.deviation**2) + 1e-12)
        smoothness = (z[..., 1:] * z[..., :-1]).sum(axis=-1) / z.shape[-1] / energy
        kurtosis = (z**4).mean(axis=-1) / energy**2 + 1e-12
        return np.stack([np.log(energy), np.log(tilt), smoothness, np.log(kurtosis)], axis=-1)

    def is_unfamiliar(self, unit_vector: np.ndarray) -> bool:
        traits = self.traits(unit_vector)
        return bool(((traits < self.low) | (traits > self.high)).any())
