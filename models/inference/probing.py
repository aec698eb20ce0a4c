"""A fixed input with each model's expected answer, which shows that this machine computes what the trainer did."""

import numpy as np

from firstlang.models.bundle.contents import Bundle
from firstlang.models.errors import BundleError
from firstlang.models.inference.factor import Factor
from firstlang.models.sample import TRACKS, Sample

PROBE_TEXT = (
    "Last summer I have visited my grandmother, who lives in a small village near to the sea. "
    "We didn't do nothing special: every morning we were walking 3 kilometres to the market, and in the "
    "evening she explained me how the life was when she was young. I think that's the best holidays I had!"
)
TOLERANCE = 0.01


def probe(bundle: Bundle, factor: Factor) -> np.ndarray:
    vector = bundle.vectors.example if bundle.vectors else None
    sample = Sample(bundle.probe_text, bundle.probe_text, vector).only(TRACKS[factor.track_name])
    return np.exp(factor.log_probabilities(bundle.preparation.prepare(sample)))


def check_probe(bundle: Bundle, factor: Factor) -> None:
    expected = factor.model.probe
    if expected and not np.allclose(probe(bundle, factor), expected, atol=TOLERANCE):
        raise BundleError(
            f'the {factor.track_name} model "{factor.name}" of {bundle.name} does not give its recorded answer here; '
            "reinstall firstlang with its pinned dependencies, or train the bundle again"
        )
