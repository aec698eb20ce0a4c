"""Calibrating `product` on the people who have several inputs."""

from itertools import combinations

import numpy as np

from firstlang.models.bundle.contents import Pairing, log_prior
from firstlang.models.calibration.combiners import log_softmax
from firstlang.models.inference.product import all_labels, factor_tracks, lend, pairing_key
from firstlang.models.sample import INPUTS, OTHER
from firstlang.training.ensemble.calibration import conformal_threshold, fit_temperature
from firstlang.training.ensemble.stages import FittedTrack

FEWEST_PAIRS = 20


def fit_pairings(tracks: dict[str, FittedTrack]) -> dict[str, Pairing]:
    """One for the default models, and one for each name that a request can give."""
    input_sets = [*combinations(INPUTS, 2), INPUTS]
    products = dict.fromkeys(factor_tracks(inputs, known) for inputs in input_sets for known in (tracks, ()))
    pairings = {}
    for names in (names for names in products if set(names) <= set(tracks)):
        own = [tracks[name] for name in names]
        for asked in dict.fromkeys(model for fitted in own for model in ("", *fitted.models)):
            chosen = [asked if asked in fitted.models else fitted.track.default for fitted in own]
            key = pairing_key(zip(names, chosen, (fitted.track.default for fitted in own), strict=True))
            if key not in pairings and (pairing := _fit(own, chosen)):
                pairings[key] = pairing
    return pairings


def _fit(factors: list[FittedTrack], models: list[str]) -> Pairing | None:
    labels = all_labels([factor.track.labels for factor in factors])
    ratios = []
    for factor, name in zip(factors, models, strict=True):
        held = factor.models[name]
        lent = lend(held.log_probabilities - factor.track.log_prior, factor.track.labels, labels)
        ratios.append(dict(zip(held.documents, lent, strict=True)))
    paired = [document for document in ratios[0] if all(document in other for other in ratios)]
    if len(paired) < FEWEST_PAIRS:
        return None
    evidence = np.array([sum(factor[document] for factor in ratios) for document in paired])
    targets = np.array([labels.index(d.label if d.label in labels else OTHER) for d in paired])
    prior = log_prior(tuple(np.bincount(targets, minlength=len(labels))))
    temperature = fit_temperature(evidence, targets, prior)
    true = np.exp(log_softmax(prior + evidence / temperature))[np.arange(len(targets)), targets]
    return Pairing(temperature, dict(zip(labels, np.exp(prior).tolist(), strict=True)), conformal_threshold(true))
