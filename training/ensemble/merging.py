"""Adding a stack's linear members into one set of weights, which is smaller and quicker to look up."""

from dataclasses import replace

import numpy as np

from firstlang.models.bundle.contents import Model
from firstlang.models.calibration.combiners import SoftmaxLayer
from firstlang.models.members.linear import LinearMember
from firstlang.models.members.names import Block
from firstlang.training.ensemble.cohort import Cohort
from firstlang.training.members.learner import Fitted


def merge(model: Model, name: str, cohort: Cohort) -> Model:
    """The cohort gains the member `name`. A model with a member that is not linear stays as it is."""
    layer, fits = model.combiner, [cohort.fitted[member] for member in model.members]
    linear = [fit.member for fit in fits if isinstance(fit.member, LinearMember)]
    if not isinstance(layer, SoftmaxLayer) or len(linear) < len(fits):
        return model
    labels = len(layer.offsets)
    mixing = np.array(layer.mixing or np.eye(labels), np.float32)
    summed: dict[Block, np.ndarray] = {}
    for weight, fit in zip(layer.weights, fits, strict=True):
        for block, weights in fit.weights.items():
            summed[block] = summed.get(block, 0) + np.float32(weight) * weights
    bias = np.array(layer.weights) @ [member.bias for member in linear] @ mixing
    held = np.array(layer.weights) @ np.stack([fit.held_scores for fit in fits], axis=1) @ mixing
    cohort.fitted[name] = Fitted(LinearMember(tuple(bias.tolist())), held, {b: w @ mixing for b, w in summed.items()})
    return replace(model, members=(name,), combiner=SoftmaxLayer((1.0,), layer.offsets))
