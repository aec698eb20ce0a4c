"""From members' scores, (..., members, labels), to log probabilities, (..., labels).

`allowed` marks the labels that a request considers. Only a vote needs it: for the others, leaving labels
out afterwards comes to the same.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from firstlang.models.text.compiling import compiled

TIE_BREAK = 0.5  # under one vote, so the plurality winner stays the winner
Matrix = tuple[tuple[float, ...], ...]


def log_softmax(scores: np.ndarray) -> np.ndarray:
    result = np.array(scores, float, order="C")
    _log_softmax_in_place(result.reshape(-1, result.shape[-1]))
    return result


@compiled
def _log_softmax_in_place(rows: np.ndarray) -> None:
    """On rows this short, numpy spends its time between the sums, in serving and in fitting alike."""
    for row in rows:
        top, total = row.max(), 0.0
        for score in row:
            total += np.exp(score - top)
        log_total = np.log(total)
        for label in range(len(row)):
            row[label] = row[label] - top - log_total


@dataclass(frozen=True)
class SoftmaxLayer:
    """A weight for each member and an offset for each label."""

    weights: tuple[float, ...]
    offsets: tuple[float, ...]
    mixing: Matrix = ()  # (labels, labels), applied to the weighted sum where it is normalised for strangers
    kind: Literal["softmax"] = "softmax"

    def log_probabilities(self, scores: np.ndarray, allowed: np.ndarray | None = None) -> np.ndarray:
        weights, mixing, offsets = self._arrays
        return log_softmax((weights @ scores @ mixing if self.mixing else weights @ scores) + offsets)

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, ...]:
        return np.array(self.weights), np.array(self.mixing), np.array(self.offsets)


@dataclass(frozen=True)
class Gaussians:
    """Bennett's calibration of each SVM. With one variance for positives and negatives it is a sigmoid."""

    slopes: Matrix  # (members, labels), never negative
    intercepts: Matrix
    kind: Literal["gaussians"] = "gaussians"

    def of_each_member(self, scores: np.ndarray, allowed: np.ndarray | None = None) -> np.ndarray:
        slopes, intercepts = self._arrays
        log_positive = -np.logaddexp(0, -(slopes * scores + intercepts))
        return log_softmax(log_positive if allowed is None else np.where(allowed, log_positive, -np.inf))

    def log_probabilities(self, scores: np.ndarray, allowed: np.ndarray | None = None) -> np.ndarray:
        return self.of_each_member(scores)[..., 0, :]

    @cached_property
    def _arrays(self) -> np.ndarray:
        return np.array([self.slopes, self.intercepts])


@dataclass(frozen=True)
class Vote:
    gaussians: Gaussians
    weighted: bool
    temperature: float
    order: tuple[str, ...] = ()  # every candidate, as the selection ordered them
    accuracies: tuple[float, ...] = ()  # of each prefix of that order, on the predictions that judged it
    kind: Literal["vote"] = "vote"

    def log_probabilities(self, scores: np.ndarray, allowed: np.ndarray | None = None) -> np.ndarray:
        probabilities = np.exp(self.gaussians.of_each_member(scores, allowed))
        return log_softmax(tally(probabilities, self.weighted) / self.temperature)


def ballots(probabilities: np.ndarray, weighted: bool) -> np.ndarray:
    """Each voter's vote for its best label: 1, or its confidence."""
    cast = np.arange(probabilities.shape[-1]) == probabilities.argmax(axis=-1)[..., None]
    return cast * probabilities if weighted else cast.astype(probabilities.dtype)


def tally(probabilities: np.ndarray, weighted: bool) -> np.ndarray:
    share = tie_break(weighted) / probabilities.shape[-2]
    return (ballots(probabilities, weighted) + share * probabilities).sum(axis=-2)


def tie_break(weighted: bool) -> float:
    return 1e-6 if weighted else TIE_BREAK


Combiner = Annotated[SoftmaxLayer | Gaussians | Vote, Field(discriminator="kind")]
