"""Removes what tells of the recording and not the speaker: its level and its long silences."""

import numpy as np

from firstlang.models.audio.decoding import RATE
from firstlang.models.errors import InputError

FRAME = RATE // 50
SILENT_POWER = 1e-8  # -80 dB of full scale
QUIETER_THAN_SPEECH = 1e-3  # -30 dB
KEPT_PAUSE_FRAMES = 10  # on each side of sound, so pauses up to 0.4 s stay whole
LOUDNESS = 0.1
LEAST_RISE = 3  # about 5 dB from the quiet frames to the loud ones; speech rises by 20 dB or more


class NoSpeechError(InputError):
    """A sound file in good order that holds too little to hear."""


def condition(samples: np.ndarray) -> np.ndarray:
    frames = _frames(samples)
    if not len(frames) or (power := frames.var(axis=1)).max() < SILENT_POWER:
        raise NoSpeechError("audio", "the recording is silent; check the microphone and record again")
    # The tenth loudest frame sets the level, so that a click does not.
    speech_level = np.sort(power)[-10:][0]
    sounding = power > max(speech_level * QUIETER_THAN_SPEECH, SILENT_POWER / 100)
    if sounding.sum() * FRAME < RATE:
        raise NoSpeechError("audio", "the recording has under a second of sound; record 15 seconds or more")
    kept = np.convolve(sounding, np.ones(2 * KEPT_PAUSE_FRAMES + 1), mode="same") > 0
    speech = frames[kept].ravel()
    return ((speech - speech.mean()) * LOUDNESS / np.sqrt(power[sounding].mean())).astype(np.float32)


def is_steady(samples: np.ndarray) -> bool:
    quiet, loud = np.quantile(_frames(samples).var(axis=1), [0.1, 0.98])
    return bool(loud < LEAST_RISE * quiet)


def _frames(samples: np.ndarray) -> np.ndarray:
    return samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME).astype(np.float64)
