"""Fitting the thresholds behind `short_text`, `unfamiliar_text` and `unfamiliar_vector`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from firstlang.models.calibration.uncertainty import TextGuard, VectorGuard
from firstlang.models.text.spaces import parse_space
from firstlang.models.text.views import Text
from firstlang.models.vectors import unit_length
from firstlang.training.features.ngrams import fit_vocabulary

MOST_WORDS = 20_000
SLACK = 0.8  # other prompts and other populations use more unknown words than the corpus does
DEVIATIONS = 4.0


def fit_text_guard(texts: Sequence[Text], cased: bool) -> TextGuard:
    lengths = [text.words for text in texts]
    short_below = max(np.quantile(lengths, 0.05) / 2, min(10, np.median(lengths) / 2), 2)
    words = parse_space("bow1")
    # A training text's word with three documents is one that an unseen text would find with two.
    as_if_unseen = TextGuard(0, fit_vocabulary(words, texts, 3, MOST_WORDS).keys, 0)
    shares = [as_if_unseen.known_share(text) for text in texts]
    keys = fit_vocabulary(words, texts, 2, MOST_WORDS).keys
    return TextGuard(round(short_below), keys, SLACK * float(np.quantile(shares, 0.01)), cased)


def fit_vector_guard(vectors: np.ndarray, also_real: np.ndarray) -> VectorGuard:
    """The bounds take in `also_real` too: crops, which are noisier than whole recordings."""
    unit = unit_length(vectors)
    guard = _scaling(unit)
    # Each half is measured by the other's scaling, as an unseen vector would be.
    crossed = [_scaling(unit[1 - half :: 2]).traits(unit[half::2]) for half in (0, 1)]
    samples = [guard.traits(unit), np.concatenate(crossed)]
    if len(also_real):
        samples.append(guard.traits(unit_length(also_real)))
    low = np.min([traits.mean(axis=0) - DEVIATIONS * traits.std(axis=0) for traits in samples], axis=0)
    high = np.max([traits.mean(axis=0) + DEVIATIONS * traits.std(axis=0) for traits in samples], axis=0)
    return replace(guard, low=tuple((low - 1e-3).tolist()), high=tuple((high + 1e-3).tolist()))


def example_vector(guard: VectorGuard, vectors: np.ndarray) -> np.ndarray:
    """A blend of many speakers, so that it is nobody's, with the spread of one."""
    rng, unit = np.random.default_rng(0), unit_length(vectors)
    blends = unit_length(guard.mean + rng.normal(size=(50, len(unit))) @ (unit - guard.mean) / np.sqrt(len(unit)))
    low, high = np.array(guard.low), np.array(guard.high)
    return blends[np.abs((guard.traits(blends) - (low + high) / 2) / (high - low)).max(axis=1).argmin()]


def _scaling(unit: np.ndarray) -> VectorGuard:
    deviation = unit.std(axis=0)
    return VectorGuard(unit.mean(axis=0), deviation + np.float32(0.01 * deviation.mean() + 1e-6), low=(), high=())
