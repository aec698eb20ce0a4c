"""A decoded recording as an input to a bundle."""

from dataclasses import replace

import numpy as np

from models.bundle import Bundle
from models.errors import InputError
from models.sample import Sample


def embed(bundle: Bundle, samples: np.ndarray) -> Sample:
    if not (bundle.vectors and bundle.vectors.embedder):
        raise InputError(
            "audio",
            "this bundle was not trained on recordings; use the starter, or train with an audio column",
        )
    vector, seconds = bundle.vectors.embedder.embed(samples)
    return Sample(ivector=vector, extractor=bundle.vectors.extractor, seconds=seconds)


def with_recording(bundle: Bundle, sample: Sample, samples: np.ndarray) -> Sample:
    """A bundle without an embedder still answers from the other inputs, with a warning."""
    if sample.inputs and not (bundle.vectors and bundle.vectors.embedder):
        return replace(sample, unheard=True)
    return replace(embed(bundle, samples), text=sample.text, transcript=sample.transcript)
