"""What a request may choose, and those choices as arrays over a model's labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from firstlang.models.errors import InputError
from firstlang.models.sample import label_key

Priors = Literal["uniform"] | Mapping[str, float]


@dataclass(frozen=True)
class Options:
    model: str | None = None
    languages: Sequence[str] | None = None
    priors: Priors | None = None
    explain: bool = False


def allowed_labels(languages: Sequence[str], labels: tuple[str, ...]) -> np.ndarray:
    if not languages:
        raise InputError("languages", f"is empty; leave it out, or choose from {', '.join(labels)}")
    return np.isin(labels, spell_as(labels, languages, "languages"))


def prior_weights(priors: Priors, labels: tuple[str, ...], bundle_labels: tuple[str, ...]) -> np.ndarray:
    """NaN for a label that `priors` doesn't name. It may name those of the bundle's other tracks."""
    if isinstance(priors, str):
        return np.ones(len(labels))
    if not all(0 <= weight < np.inf for weight in priors.values()):
        raise InputError("priors", "each weight must be a finite number, zero or more")
    weights = dict(zip(spell_as(bundle_labels, list(priors), "priors"), priors.values(), strict=True))
    return np.array([weights.get(label, np.nan) for label in labels], float)


def spell_as(labels: tuple[str, ...], names: Sequence[str], field: str) -> list[str]:
    spellings = {label_key(label): label for label in labels}
    for name in names:
        if label_key(name) not in spellings:
            raise InputError(field, f"{name[:40]!a} is not a label here; choose from {', '.join(labels)}")
    return [spellings[label_key(name)] for name in names]
