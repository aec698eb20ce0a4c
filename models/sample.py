"""What is known of one person, and the sets of inputs that models are kept for."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from firstlang.models.prediction import Notice
from firstlang.models.text.normalising import normalise

TEXT, TRANSCRIPT, IVECTOR = INPUTS = ("text", "transcript", "ivector")
TEXT_INPUTS = (TEXT, TRANSCRIPT)
TRACKS = {
    "essay": (TEXT,),
    "transcript": (TRANSCRIPT,),
    "ivector": (IVECTOR,),
    "speech": (TRANSCRIPT, IVECTOR),
    "fusion": INPUTS,
}
TRACK_OF = {inputs: track for track, inputs in TRACKS.items()}
OTHER = "Other"
MAX_CHARACTERS = 100_000


@dataclass(frozen=True, eq=False)
class Sample:
    text: str | None = None
    transcript: str | None = None
    ivector: np.ndarray | None = None
    extractor: str | None = None
    seconds: float | None = None  # of speech, where the vector was made from a recording here
    notices: tuple[Notice, ...] = ()  # about the recording that it came with
    transcribed: bool = False  # the transcript was made from that recording
    screened: bool = False  # the vector is a mean of several, each of which was checked

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(name for name in INPUTS if getattr(self, name) is not None)

    def only(self, inputs: Iterable[str]) -> "Sample":
        kept = {name: getattr(self, name) for name in inputs}
        return Sample(**kept, extractor=self.extractor, seconds=self.seconds, screened=self.screened)


def label_key(label: str) -> str:
    """Equal for two spellings of one label."""
    return " ".join(unicodedata.normalize("NFKC", normalise(label)).rstrip(".").split()).casefold()


def text_inputs(track: str) -> tuple[str, ...]:
    return tuple(name for name in TRACKS[track] if name in TEXT_INPUTS)
