"""The share of each language in a group, by expectation maximisation (Saerens and others, 2002).

Counting labels or averaging probabilities pulls the shares towards the model's priors, the more so the weaker it is.
"""

import html
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from firstlang.models.bundle.contents import Bundle, Track
from firstlang.models.errors import InputError
from firstlang.models.prediction import Notice, Prediction, percent
from firstlang.models.sample import OTHER

ADDED = 0.25  # of a person, to each label
STEPS = 200
STRANGER_STEPS = 3  # a model that never met such writers leans its own way on them, and each step amplifies that
DRAWS = 400
MOST_RESAMPLED = 3000  # people; past that the model's own error is nearly all of an interval
# The model's own error, as deviations of a log: of each label's likelihood, and of the sharpness of all.
LABEL_ERROR, STRANGER_ERROR, SHARPNESS_ERROR = 0.1, 0.6, 0.15
FEWEST_PEOPLE = 30
DOUBTFUL_SHARE = 0.25
_UNLIKE = {"unfamiliar_text", "unfamiliar_vector", "unfamiliar_audio", "steady_audio"}
_SHORT = {"short_text", "short_audio"}


@dataclass(frozen=True)
class Share:
    """With its 90% interval."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Mix:
    """Each language's share of a group, the largest first."""

    people: int
    shares: dict[str, Share]
    warnings: list[Notice]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def _repr_html_(self) -> str:
        rows = (
            f"<tr><th>{html.escape(label)}</th><td>{percent(s.estimate)}</td>"
            f"<td>{percent(s.low)} to {percent(s.high)}</td></tr>"
            for label, s in self.shares.items()
        )
        notes = "".join(f"<li>{html.escape(warning.message)}</li>" for warning in self.warnings)
        return f"<p>{self.people:,} people, with 90% intervals:</p><table>{''.join(rows)}</table><ul>{notes}</ul>"


def estimate_mix(answers: Iterable[Prediction | InputError], bundle: Bundle) -> Mix:
    """From one answer a person, each under uniform priors, so that it is in proportion to the likelihoods."""
    found, codes, failed, tracks = [], Counter[str](), 0, set()
    for answer in answers:
        if isinstance(answer, InputError):
            failed += 1
        else:
            found.append(answer.probabilities)
            tracks.add(answer.track)
            own = {warning.code for warning in answer.warnings}
            codes.update(own | {"unlike" for _ in own & _UNLIKE} | {"short" for _ in own & _SHORT})
    if not found:
        raise InputError("items", "nobody in the group could be answered")
    labels = sorted({label for probabilities in found for label in probabilities})
    # An input whose model lacks a label lends it that of `Other`, as in a product.
    likelihoods = np.array([[p.get(label, p.get(OTHER, 1 / len(p))) for label in labels] for p in found]).clip(1e-12)
    used = [bundle.tracks[name] for name in tracks if name in bundle.tracks] or list(bundle.tracks.values())
    codes["strangers"] = any(track.priors for track in used)
    steps = STRANGER_STEPS if codes["strangers"] else STEPS
    estimate = _shares(likelihoods, np.ones((len(found), 1)), np.ones((len(labels), 1)), ADDED, steps)[:, 0]
    low, high = np.quantile(_draws(likelihoods, _label_errors(used, labels)), [0.05, 0.95], axis=1)
    shares = {
        labels[i]: Share(float(estimate[i]), float(min(low[i], estimate[i])), float(max(high[i], estimate[i])))
        for i in np.argsort(-estimate)
    }
    return Mix(len(found), shares, _doubts(len(found), failed, codes))


def _shares(
    likelihoods: np.ndarray, weights: np.ndarray, tilts: np.ndarray, added: np.ndarray | float, steps: int = STEPS
) -> np.ndarray:
    """(labels, fits), for (people, fits) weights and (labels, fits) factors on the likelihoods."""
    shares = np.ones_like(tilts) / len(tilts)
    for _ in range(steps):
        expected = shares * tilts * (likelihoods.T @ (weights / (likelihoods @ (shares * tilts)))) + added
        shares = expected / expected.sum(axis=0)
    return shares


def _draws(likelihoods: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """A Bayesian bootstrap of the people, each draw with a model that is wrong in its own way."""
    rng, draws = np.random.default_rng(0), []
    people = likelihoods[rng.permutation(len(likelihoods))[:MOST_RESAMPLED]]
    for sharpness in np.exp(SHARPNESS_ERROR * np.array([-1.28, -0.52, 0, 0.52, 1.28])):  # a normal's five fifths
        size = (len(errors), DRAWS // 5)
        weights, tilts = rng.exponential(size=(len(people), size[1])), np.exp(errors[:, None] * rng.normal(size=size))
        draws.append(_shares(people**sharpness, weights, tilts, rng.gamma(2 * ADDED, size=size)))
    return np.hstack(draws)


def _label_errors(used: list[Track], labels: list[str]) -> np.ndarray:
    """A label is calibrated the less exactly the fewer texts it had, and least for strangers."""
    counts = [dict(zip(track.labels, track.counts, strict=True)) for track in used]
    fewest = np.array([min((own[label] for own in counts if label in own), default=0) for label in labels])
    least = STRANGER_ERROR if any(track.priors for track in used) else LABEL_ERROR
    return np.sqrt(least**2 + 1 / (fewest + 10))


def _doubts(people: int, failed: int, codes: Counter[str]) -> list[Notice]:
    doubts = {
        "small_group": people < FEWEST_PEOPLE
        and f"{people} people are too few to tell much; read the intervals, not the estimates.",
        "unfamiliar_group": codes["unlike"] > DOUBTFUL_SHARE * people
        and f"{codes['unlike']:,} of {people:,} people are unlike the training data, so even the intervals may miss.",
        "made_for_strangers": codes["strangers"]
        and "This bundle mostly learned from other writers, so the shares are rough. Advanced ones inflate English.",
        "short_inputs": codes["short"] > DOUBTFUL_SHARE * people
        and f"{codes['short']:,} of {people:,} people gave too little to tell much; join each person's texts.",
        "unanswered": failed and f"{failed:,} more people could not be answered, and are left out.",
        "uncalibrated": (codes["uncalibrated"] or codes["unpaired_fusion"])
        and "Some answers are not calibrated, so the shares may be biased.",
        "llm_unavailable": codes["llm_unavailable"]
        and f"The language model failed for {codes['llm_unavailable']:,} people, whom the bundle's own model answered.",
    }
    return [Notice(code, message) for code, message in doubts.items() if isinstance(message, str)]
