"""Calibrating `product` on the people who have several inputs."""

from itertools import combinations

import numpy as np
from firstlang.models.bundle.contents import Pairing, log_prior
from firstlang.models.calibration.combiners import log_softmax
from firstlang.models.inference.product import all_labels, factor_tracks, lend
from firstlang.models.sample import INPUTS, OTHER
from firstlang.training.ensemble.calibration import conformal_threshold, fit_temperature
from firstlang.training.ensemble.stages import FittedTrack

FEWEST_PAIRS = 20


def fit_pairings(tracks: dict[str, FittedTrack]) -> dict[str, Pairing]:
    input_sets = [*combinations(INPUTS, 2), INPUTS]
    products = dict.fromkeys(factor_tracks(inputs, known) for inputs in input_sets for known in (tracks, ()))
    fitted = {"+".join(names): _fit([tracks[n] for n in names]) for names in products if set(names) <= set(tracks)}
    return {name: pairing for name, pairing in fitted.items() if pairing}


def _fit(factors: list[FittedTrack]) -> Pairing | None:
    labels = all_labels([factor.track.labels for factor in factors])
    ratios = []
    for factor in factors:
        documents, log_p = factor.held_out[factor.track.default]
        lent = lend(log_p - factor.track.log_prior, factor.track.labels, labels)
        ratios.append(dict(zip(documents, lent, strict=True)))
    paired = [document for document in ratios[0] if all(document in other for other in ratios)]
    if len(paired) < FEWEST_PAIRS:
        return None
    evidence = np.array([sum(factor[document] for factor in ratios) for document in paired])
    targets = np.array([labels.index(d.label if d.label in labels else OTHER) for d in paired])
    prior = log_prior(tuple(np.bincount(targets, minlength=len(labels))))
    temperature = fit_temperature(evidence, targets, prior)
    true = np.exp(log_softmax(prior + evidence / temperature))[np.arange(len(targets)), targets]
    return Pairing(temperature, dict(zip(labels, np.exp(prior).tolist(), strict=True)), conformal_threshold(true))
