"""A corpus's recordings as Whisper's moments: of the whole, of each half, and of short crops."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import linalg

from firstlang.models import pretrained
from firstlang.models.audio import whisper
from firstlang.models.audio.conditioning import condition
from firstlang.models.audio.decoding import decode_sound
from firstlang.models.audio.embedder import DIMENSION, Embedder
from firstlang.models.caching import cached
from firstlang.models.errors import FirstlangError, InputError
from firstlang.training.progress import warn

CROP_SECONDS = 3
MOST_CROPS = 8  # in each half, so that a long recording does not outweigh the rest
_KIND = f"{pretrained.WHISPER}@{pretrained.REVISIONS[pretrained.WHISPER]} crops {CROP_SECONDS}x{MOST_CROPS} v1"


@dataclass(frozen=True, eq=False)
class Recording:
    seconds: float
    whole: np.ndarray
    halves: np.ndarray  # (2, moments)
    crops: np.ndarray  # (2, crops, moments), by half


def read_recording(path: Path) -> Recording:
    try:
        data = path.read_bytes()
        sound = decode_sound(data)
        rows = cached(_KIND, data, lambda: _moments(condition(sound.samples)))
    except InputError as error:
        raise FirstlangError(f"{path}: {error.problem}") from error
    if sound.damaged:
        warn(f"{path}: a part of the recording is damaged or missing, so only the rest is used")
    return Recording(float(rows[0, 0]), rows[1], rows[2:4], rows[4:].reshape(2, -1, rows.shape[1]))


def _moments(speech: np.ndarray) -> np.ndarray:
    """One array for the cache: a row of the duration, then the whole, the halves and their crops."""
    frames = whisper.frames(speech)
    seconds = len(frames) / whisper.FRAMES_A_SECOND
    halves = np.array_split(frames, 2)
    count = max(round(seconds / 2 / CROP_SECONDS), 1)
    chosen = np.linspace(0, count - 1, min(count, MOST_CROPS)).round().astype(int)
    crops = [np.array_split(half, count)[i] for half in halves for i in chosen]
    rows = [whisper.moments(part) for part in (frames, *halves, *crops)]
    return np.stack([np.full_like(rows[0], seconds), *rows])


def fit_embedder(recordings: Sequence[Recording], only_half: int | None = None) -> Embedder:
    halves = (0, 1) if only_half is None else (only_half,)
    crops = np.concatenate([recording.crops[half] for recording in recordings for half in halves])
    mean, deviation = crops.mean(axis=0), crops.std(axis=0) + np.float32(1e-6)
    standard = (crops - mean) / deviation
    width = crops.shape[1]
    components = linalg.eigh(standard.T @ standard, subset_by_index=(width - DIMENSION, width - 1))[1]
    return Embedder(mean, deviation, components[:, ::-1].astype(np.float16))
