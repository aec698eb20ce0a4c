"""Which models answer a set of inputs: a joint one where it fits, else `product`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firstlang.models.bundle.contents import Bundle
from firstlang.models.errors import InputError
from firstlang.models.inference.factor import Factor
from firstlang.models.inference.product import PRODUCT, all_labels, factor_tracks, pairing_key
from firstlang.models.members.member import Cost
from firstlang.models.prediction import Notice
from firstlang.models.sample import OTHER, TRACK_OF

_MULTIPLIED = "so their evidence is multiplied as if independent, and the combined probabilities have not been checked."
UNPAIRED = Notice("unpaired_fusion", f"These inputs' models were trained on different people, {_MULTIPLIED}")
UNFITTED = Notice("uncalibrated", f"The product of these models was not fitted, {_MULTIPLIED}")


@dataclass(frozen=True)
class Route:
    """The models that answer one set of inputs: one, or the factors of a product."""

    inputs: tuple[str, ...]
    factors: tuple[Factor, ...]
    labels: tuple[str, ...]
    log_prior: np.ndarray
    temperature: float = 1.0
    thresholds: np.ndarray | None = None  # None takes candidates from the top of the mass
    notices: tuple[Notice, ...] = ()

    @property
    def model(self) -> str:
        return self.factors[0].name if len(self.factors) == 1 else PRODUCT

    @cached_property
    def cost(self) -> Cost:
        return max(member.cost for factor in self.factors for member in factor.members)


def find_route(bundle: Bundle, inputs: tuple[str, ...], model: str | None) -> Route:
    tracks = bundle.tracks
    joint = TRACK_OF.get(inputs, "")
    if joint in tracks and (model is None or model in tracks[joint].models):
        factor = Factor.of(bundle, joint, model or tracks[joint].default)
        thresholds = np.array(factor.model.thresholds) if factor.model.thresholds else None
        return Route(inputs, (factor,), factor.track.labels, factor.track.log_prior, thresholds=thresholds)

    names = factor_tracks(inputs, tracks)
    if model not in (None, PRODUCT) and not any(model in tracks[name].models for name in names):
        names = factor_tracks(inputs, ())  # the speech track lacks it, but the transcript may have it
    offered = {m for name in (joint, *names) if name in tracks for m in tracks[name].models}
    if model not in {None, PRODUCT, *offered}:
        raise InputError("model", f"there is no such model for these inputs; choose from {', '.join(sorted(offered))}")
    if len(names) == 1:
        return find_route(bundle, inputs, None)
    factors = [
        Factor.of(bundle, name, model if model in tracks[name].models else tracks[name].default) for name in names
    ]
    return _product(bundle, inputs, tuple(factors))


def _product(bundle: Bundle, inputs: tuple[str, ...], factors: tuple[Factor, ...]) -> Route:
    labels = all_labels([factor.track.labels for factor in factors])
    notices = tuple(
        Notice("unknown_labels", f"The {factor.track_name} model has no view on {', '.join(unknown)}.")
        for factor in factors
        if OTHER not in factor.track.labels and (unknown := [x for x in labels if x not in factor.track.labels])
    )
    own = bundle.pairings.get(pairing_key((f.track_name, f.name, f.track.default) for f in factors))
    pairing = own or bundle.pairings.get("+".join(factor.track_name for factor in factors))
    if pairing is None or set(pairing.priors) != set(labels):
        return Route(inputs, factors, labels, np.zeros(len(labels)), notices=(*notices, UNPAIRED))
    log_prior = np.log([pairing.priors[label] for label in labels])
    if own is None:  # the default models' temperature and threshold say nothing of these
        return Route(inputs, factors, labels, log_prior, notices=(*notices, UNFITTED))
    return Route(inputs, factors, labels, log_prior, own.temperature, np.full(len(labels), own.threshold), notices)
