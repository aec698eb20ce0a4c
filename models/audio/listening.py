"""A decoded recording as an input to a bundle."""

from dataclasses import replace

import numpy as np
from firstlang.models.audio.conditioning import is_steady
from firstlang.models.bundle.contents import Bundle
from firstlang.models.errors import InputError
from firstlang.models.prediction import Notice
from firstlang.models.sample import Sample

SHORT_SECONDS = 5


def embed(bundle: Bundle, samples: np.ndarray) -> Sample:
    if not (bundle.vectors and bundle.vectors.embedder):
        raise InputError(
            "audio",
            "this bundle was not trained on recordings; use the starter, or train with an audio column",
        )
    vector, seconds = bundle.vectors.embedder.embed(samples)
    notices = []
    if seconds < SHORT_SECONDS:
        message = f"The recording has only {seconds:.1f} seconds of speech; 15 or more tell far more."
        notices.append(Notice("short_audio", message))
    if is_steady(samples):
        message = "The recording is as steady as a hum or a hiss. If it holds no speech, this answer means nothing."
        notices.append(Notice("steady_audio", message))
    return Sample(ivector=vector, extractor=bundle.vectors.extractor, seconds=seconds, notices=tuple(notices))


def with_recording(bundle: Bundle, sample: Sample, samples: np.ndarray) -> Sample:
    """A bundle without an embedder still answers from the other inputs, with a warning."""
    if sample.inputs and not (bundle.vectors and bundle.vectors.embedder):
        notice = Notice("unused_input", "The audio was left out: this bundle was not trained on recordings.")
        return replace(sample, notices=(notice,))
    return replace(embed(bundle, samples), text=sample.text, transcript=sample.transcript)
