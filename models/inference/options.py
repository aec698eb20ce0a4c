"""What a request may choose, and those choices as arrays over a model's labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from firstlang.models.errors import InputError
from firstlang.models.prediction import Notice
from firstlang.models.sample import label_key

Priors = Literal["uniform"] | Mapping[str, float]


@dataclass(frozen=True)
class Options:
    model: str | None = None
    languages: Sequence[str] | None = None
    priors: Priors | None = None
    explain: bool = False
    transcribe: bool = False  # for whoever reads a recording


class Wanted(NamedTuple):
    log_prior: np.ndarray  # -inf for a label that is not considered
    allowed: np.ndarray | None = None  # None allows all
    notices: tuple[Notice, ...] = ()


def wanted_labels(
    options: Options, labels: tuple[str, ...], log_prior: np.ndarray, bundle_labels: tuple[str, ...]
) -> Wanted:
    """`log_prior` is the model's own, for a request that names none."""
    allowed = None if options.languages is None else _allowed_labels(options.languages, labels)
    if options.priors is None:
        return Wanted(log_prior if allowed is None else np.where(allowed, log_prior, -np.inf), allowed)
    weights = prior_weights(options.priors, labels, bundle_labels)
    weights = weights if allowed is None else np.where(allowed, weights, 0)
    if not (weights > 0).any():
        raise InputError("priors", f"give a weight above 0 to a label considered: {', '.join(labels)}")
    unnamed = ", ".join(labels[i] for i in np.flatnonzero(np.isnan(weights)))
    notices = (Notice("partial_priors", f"The priors give no weight to {unnamed}."),) if unnamed else ()
    return Wanted(np.log(weights, out=np.full(len(weights), -np.inf), where=weights > 0), allowed, notices)


def _allowed_labels(languages: Sequence[str], labels: tuple[str, ...]) -> np.ndarray:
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
            raise InputError(field, f"{name[:40]!a} is not a label here; choose from {', '.join(spellings.values())}")
    return [spellings[label_key(name)] for name in names]
