"""A recording as an input to a bundle."""

from dataclasses import replace

import numpy as np

from firstlang.models.audio.conditioning import NoSpeechError, is_steady
from firstlang.models.audio.decoding import MAX_BYTES, MAX_SECONDS, decode_sound
from firstlang.models.audio.embedder import Embedder
from firstlang.models.audio.transcribing import with_transcript
from firstlang.models.bundle.contents import Bundle
from firstlang.models.errors import InputError
from firstlang.models.prediction import Notice
from firstlang.models.sample import Sample

SHORT_SECONDS = 5
DAMAGED = Notice("damaged_audio", "A part of the recording is damaged or missing, so only the rest was heard.")


def embedder_of(bundle: Bundle) -> Embedder:
    if not (bundle.vectors and bundle.vectors.embedder):
        raise InputError(
            "audio",
            "this bundle was not trained on recordings; use the starter, or train with an audio column",
        )
    return bundle.vectors.embedder


def embed(bundle: Bundle, samples: np.ndarray) -> Sample:
    vector, seconds = embedder_of(bundle).embed(samples)
    notices = []
    if seconds < SHORT_SECONDS:
        message = f"The recording has only {seconds:.1f} seconds of speech; 15 or more tell far more."
        notices.append(Notice("short_audio", message))
    if is_steady(samples):
        message = "The recording is as steady as a hum or a hiss. If it holds no speech, this answer means nothing."
        notices.append(Notice("steady_audio", message))
    extractor = bundle.vectors.extractor if bundle.vectors else None
    return Sample(ivector=vector, extractor=extractor, seconds=seconds, notices=tuple(notices))


def with_recording(bundle: Bundle, sample: Sample, samples: np.ndarray) -> Sample:
    """Where the bundle has no embedder or the recording no speech, the other inputs answer, with a warning."""
    if sample.inputs and not (bundle.vectors and bundle.vectors.embedder):
        return _without_audio(sample, "this bundle was not trained on recordings")
    try:
        heard = embed(bundle, samples)
    except NoSpeechError as error:
        if not sample.inputs:
            raise
        return _without_audio(sample, error.problem)
    notices = sample.notices + heard.notices
    return replace(sample, ivector=heard.ivector, extractor=heard.extractor, seconds=heard.seconds, notices=notices)


def hear(
    bundle: Bundle,
    sample: Sample,
    data: bytes,
    max_bytes: int = MAX_BYTES,
    max_seconds: float = MAX_SECONDS,
    transcribe: bool = False,
) -> Sample:
    """`sample` with a recording's file added to it, and all that there is to say about that recording."""
    sound = decode_sound(data, max_bytes, max_seconds)
    heard = with_recording(
        bundle, with_transcript(bundle, sample, sound.samples) if transcribe else sample, sound.samples
    )
    return replace(heard, notices=(*heard.notices, DAMAGED)) if sound.damaged and heard.seconds else heard


def _without_audio(sample: Sample, reason: str) -> Sample:
    return replace(sample, notices=(*sample.notices, Notice("unused_input", f"The audio was left out: {reason}.")))
