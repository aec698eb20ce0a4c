"""A neural embedding in the i-vector's place: Whisper's moments, standardised, on their principal components."""

from dataclasses import dataclass

import numpy as np

from firstlang.models.arrays import Array
from firstlang.models.audio import whisper
from firstlang.models.audio.conditioning import condition
from firstlang.models.audio.decoding import RATE

DIMENSION = 800


@dataclass(frozen=True)
class Embedder:
    mean: Array
    deviation: Array
    components: Array  # (moments, DIMENSION) float16, not whitened

    def project(self, moments: np.ndarray) -> np.ndarray:
        return ((moments - self.mean) / self.deviation).astype(np.float32) @ self.components

    def embed(self, samples: np.ndarray) -> tuple[np.ndarray, float]:
        """A decoded recording's vector, and its seconds of speech."""
        speech = condition(samples)
        return self.project(whisper.moments(whisper.frames(speech))), len(speech) / RATE
