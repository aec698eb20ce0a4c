"""Which models answer a set of inputs: a joint one where it fits, else `product`."""

from dataclasses import dataclass

import numpy as np
from firstlang.models.bundle.contents import Bundle, Pairing
from firstlang.models.errors import InputError
from firstlang.models.inference.product import PRODUCT, all_labels, factor_tracks
from firstlang.models.prediction import Notice
from firstlang.models.sample import OTHER, TRACK_OF


@dataclass(frozen=True)
class Route:
    """The models that answer one set of inputs: one, or the factors of a product."""

    inputs: tuple[str, ...]
    factors: tuple[tuple[str, str], ...]  # (track, model)
    labels: tuple[str, ...]
    log_prior: np.ndarray
    temperature: float
    thresholds: np.ndarray | None  # None takes candidates from the top of the mass
    needs_torch: bool
    notices: tuple[Notice, ...] = ()

    @property
    def model(self) -> str:
        return self.factors[0][1] if len(self.factors) == 1 else PRODUCT


def find_route(bundle: Bundle, inputs: tuple[str, ...], model: str | None) -> Route:
    tracks = bundle.tracks
    joint = TRACK_OF.get(inputs, "")
    if joint in tracks and (model is None or model in tracks[joint].models):
        track, name = tracks[joint], model or tracks[joint].default
        thresholds, neural = np.array(track.models[name].thresholds), bundle.needs_torch(joint, name)
        return Route(inputs, ((joint, name),), track.labels, track.log_prior, 1.0, thresholds, neural)

    names = factor_tracks(inputs, tracks)
    if model not in (None, PRODUCT) and not any(model in tracks[name].models for name in names):
        names = factor_tracks(inputs, ())  # the speech track lacks it, but the transcript may have it
    offered = {m for name in (joint, *names) if name in tracks for m in tracks[name].models}
    if model not in {None, PRODUCT, *offered}:
        raise InputError("model", f"there is no such model for these inputs; choose from {', '.join(sorted(offered))}")
    if len(names) == 1:
        return find_route(bundle, inputs, None)
    return _product(bundle, inputs, [(n, model if model in tracks[n].models else tracks[n].default) for n in names])


def _product(bundle: Bundle, inputs: tuple[str, ...], factors: list[tuple[str, str]]) -> Route:
    tracks = bundle.tracks
    labels = all_labels([tracks[name].labels for name, _ in factors])
    notices = [
        Notice("unknown_labels", f"The {name} model has no view on {', '.join(unknown)}.")
        for name, _ in factors
        if OTHER not in tracks[name].labels and (unknown := [x for x in labels if x not in tracks[name].labels])
    ]
    pairing = bundle.pairings.get("+".join(name for name, _ in factors))
    thresholds = np.full(len(labels), pairing.threshold) if pairing else None
    if pairing is None:
        pairing = Pairing(1.0, dict.fromkeys(labels, 1.0), 0.0)
        message = (
            "These inputs' models were trained on different people, so their evidence is multiplied as if "
            "independent, and the combined probabilities have not been checked."
        )
        notices.append(Notice("unpaired_fusion", message))
    log_prior = np.log([pairing.priors[label] for label in labels])
    neural = any(bundle.needs_torch(*factor) for factor in factors)
    return Route(inputs, tuple(factors), labels, log_prior, pairing.temperature, thresholds, neural, tuple(notices))
