"""`product`: where no joint model fits, each input's likelihood ratios are multiplied."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache

import numpy as np

from firstlang.models.sample import INPUTS, OTHER, TRACK_OF

PRODUCT = "product"


def factor_tracks(inputs: tuple[str, ...], tracks: Collection[str]) -> tuple[str, ...]:
    if inputs == INPUTS and "speech" in tracks:
        return ("essay", "speech")
    return tuple(TRACK_OF[(name,)] for name in inputs)


def pairing_key(factors: Iterable[tuple[str, str, str]]) -> str:
    """From each factor's track, its model and the track's default: `essay+ivector`, or `essay:vote+ivector`."""
    return "+".join(track if model == default else f"{track}:{model}" for track, model, default in factors)


def all_labels(label_sets: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(sorted({label for labels in label_sets for label in labels}))


def lend(log_ratios: np.ndarray, known: tuple[str, ...], wanted: tuple[str, ...]) -> np.ndarray:
    """A model's log ratios for the `wanted` labels. One that it doesn't know gets `Other`'s, or else 0."""
    if known == wanted:
        return log_ratios
    padded = np.concatenate([log_ratios, np.zeros_like(log_ratios[..., :1])], axis=-1)
    return padded[..., _places(known, wanted)]


@cache
def _places(known: tuple[str, ...], wanted: tuple[str, ...]) -> list[int]:
    fallback = known.index(OTHER) if OTHER in known else len(known)
    return [known.index(label) if label in known else fallback for label in wanted]
