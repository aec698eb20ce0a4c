"""One track of a base bundle, adapted to a few of the user's texts.

The base's scores are centred on those texts, and a ridge of them is added. A few texts can't settle its weight, so that
starts from a guess which grows with their number, and moves as far as the held-out texts warrant.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from firstlang.models.bundle.contents import Bundle, Model, Track, log_prior
from firstlang.models.calibration.combiners import SoftmaxLayer, log_softmax
from firstlang.models.calibration.uncertainty import LengthCurve, candidates
from firstlang.models.members.base import BaseMember
from firstlang.models.members.group import MemberGroup
from firstlang.models.sample import TRACKS
from firstlang.training.ensemble.cohort import Cohort
from firstlang.training.ensemble.held_out import HeldOut
from firstlang.training.ensemble.stages import INNER, conformalise
from firstlang.training.evaluation import metrics
from firstlang.training.members.learner import Fitted

ADAPTED, BASE = "adapted", "base"
OWN_PRIOR = 3  # how much likelier each of the user's languages is taken to be than one that only the base has
CENTRING_TEXTS = 100  # with so many, the centring counts half
HALF_WEIGHT_TEXTS = 20  # of a language; with so many, the ridge's guessed weight is half of its most
MOST_WEIGHT = 0.7  # in nats for one deviation of its scores
LEEWAY = 0.3  # the deviation of the prior on each weight


def adapt_track(base: Bundle, name: str, cohort: Cohort) -> tuple[Track, MemberGroup]:
    """`cohort` has the ridge, over the labels of the base and the user together."""
    data, old = cohort.data, base.tracks[name]
    people, (ridge,) = data.people, cohort.fitted
    only_default = replace(old, models={old.default: old.models[old.default]})
    member = BaseMember(people.labels, name, only_default, base.groups[old.group])
    cohort.fitted[BASE] = Fitted(member, np.array([member.scores(data.samples[row]) for row in data.held]))

    held = HeldOut.of_members(cohort, (BASE, ridge)).whole
    priors = tuple(OWN_PRIOR if count else 1 for count in people.counts)
    layer = _layer(held, log_prior(priors))
    probabilities = np.exp(layer.log_probabilities(held.scores))
    thresholds = conformalise(probabilities, held.targets, per_label=False)
    thresholds = thresholds if any(thresholds) else ()  # too few texts; the top of the mass serves
    figures = metrics.figures(
        probabilities, candidates(probabilities, np.array(thresholds) if thresholds else None), held.targets
    )

    # The base minds the length itself. The curve is for what is added to it, and for an input of next to nothing.
    usual = np.median([data.samples[row].length(TRACKS[name]) for row in held.rows])
    model = Model(held.members, layer, LengthCurve(float(min(usual, 30))), thresholds, figures)
    track = Track(people.labels, people.counts, f"{name} {ADAPTED}", {ADAPTED: model}, ADAPTED, INNER, priors=priors)
    return track, cohort.group(held.members)


def _layer(held: HeldOut, prior: np.ndarray) -> SoftmaxLayer:
    texts, labels = len(held.targets), len(prior)
    counts = np.bincount(held.targets, minlength=labels)
    alike = texts / np.count_nonzero(counts) / counts[held.targets]  # so that each language weighs the same
    of_others = alike[:, None] * (held.targets[:, None] != np.arange(labels))
    base_mean = (of_others * held.scores[:, 0]).sum(axis=0) / of_others.sum(axis=0)
    centres = np.array(
        [base_mean * texts / (texts + CENTRING_TEXTS), np.average(held.scores[:, 1], axis=0, weights=alike)]
    )
    centred = held.scores - centres
    spreads = np.array([1, centred[:, 1, counts > 0].std() + 1e-6])

    each = np.median(counts[counts > 0])
    guess = np.array([1, MOST_WEIGHT * each / (each + HALF_WEIGHT_TEXTS)])

    def loss(weights: np.ndarray) -> float:
        log_p = log_softmax((weights / spreads) @ centred + prior)[np.arange(texts), held.targets]
        return float(-alike @ log_p + ((weights - guess) ** 2).sum() / (2 * LEEWAY**2))

    weights = minimize(loss, guess, bounds=[(0.1, None), (0, None)]).x / spreads
    return SoftmaxLayer(tuple(weights.tolist()), tuple((prior - weights @ centres).tolist()))
