"""Calibrating for strangers, on corpora that were held out whole.

Raw scores lean to a few labels on writing unlike the training texts. So each label's score is judged against what texts
of *other* first languages get for it, which needs no real text of the label itself.
"""

from collections.abc import Sequence

import numpy as np

from firstlang.models.calibration.combiners import Gaussians, Matrix, SoftmaxLayer
from firstlang.training.ensemble.calibration import fit_softmax, fit_temperature
from firstlang.training.ensemble.held_out import HeldOut

KINSHIP = 0.2  # the share of its relatives' mean evidence that a label gets


def fit_normalised(held: HeldOut, given: Sequence[float] = (), families: Sequence[Sequence[int]] = ()) -> SoftmaxLayer:
    """Members are brought to one spread and added, and each label is divided by its own spread."""
    labels = held.scores.shape[2]
    centring = np.eye(labels) - 1 / labels  # a member's level across the labels says nothing
    scores = held.scores @ centring
    mean, deviation = _among_others(scores, held)
    spread = np.sqrt((deviation**2).mean(axis=1))
    alike = held.labels_alike()
    standard = ((scores - mean) / spread[:, None])[alike]
    weights = (
        np.array(given or fit_softmax(standard, held.targets[alike], np.zeros(labels)).weights).clip(1e-6) / spread
    )

    mixing = centring @ _kinship(families, labels)
    summed = weights @ scores @ mixing
    mean, deviation = (values[0] for values in _among_others(summed[:, None], held))
    temperature = fit_temperature(((summed - mean) / deviation)[alike], held.targets[alike])
    scale = 1 / deviation / temperature
    return SoftmaxLayer(tuple(weights.tolist()), tuple((-mean * scale).tolist()), _matrix(mixing * scale))


def fit_normalised_gaussians(held: HeldOut) -> Gaussians:
    """For voters: each SVM's label gets the same slope, since most labels have no positives to fit one on."""
    mean, deviation = _among_others(held.scores, held)
    alike = held.labels_alike()
    standard = (held.scores - mean) / deviation
    slope = standard[alike, :, held.targets[alike]].mean(axis=0).clip(1e-3)[:, None]  # the positives' mean
    prior_odds = -np.log(held.scores.shape[2] - 1)
    return Gaussians(_matrix(slope / deviation), _matrix(prior_odds - slope * (mean / deviation + slope / 2)))


def _among_others(scores: np.ndarray, held: HeldOut) -> tuple[np.ndarray, np.ndarray]:
    """(members, labels): the mean and deviation of each score on texts of other labels. Sources weigh alike."""
    source, sizes = np.unique(held.sources, return_inverse=True, return_counts=True)[1:]
    weights = ((held.targets[:, None] != np.arange(scores.shape[2])) + 1e-9) / sizes[source][:, None]
    weights = (weights / weights.sum(axis=0))[:, None]
    mean = (weights * scores).sum(axis=0)
    return mean, np.sqrt((weights * (scores - mean) ** 2).sum(axis=0)) + 1e-6


def _kinship(families: Sequence[Sequence[int]], labels: int) -> np.ndarray:
    lending = np.zeros((labels, labels))
    for family in (family for family in families if len(family) > 1):
        lending[np.ix_(family, family)] = KINSHIP / (len(family) - 1)
    np.fill_diagonal(lending, 1)
    return lending


def _matrix(values: np.ndarray) -> Matrix:
    return tuple(map(tuple, values.tolist()))
