"""A sample made ready for scoring."""

from dataclasses import dataclass, field

import numpy as np
from firstlang.models.sample import IVECTOR, TEXT_INPUTS, Sample
from firstlang.models.text.masking import mask_names
from firstlang.models.text.normalising import normalise
from firstlang.models.text.views import Text, analyse
from firstlang.models.vectors import unit_length


@dataclass(frozen=True)
class Services:
    """What members may use where they run. No bundle holds it."""

    cache: bool = False  # keeps costly readings of a text on disk, which a server never does


NO_SERVICES = Services()


@dataclass(frozen=True, slots=True)
class PreparedSample:
    texts: dict[str, Text]
    vector: np.ndarray | None
    seconds: float | None
    services: Services = NO_SERVICES

    def length(self, inputs: tuple[str, ...]) -> float:
        """Words of text; for a vector alone, seconds of speech."""
        if inputs == (IVECTOR,):
            return np.inf if self.seconds is None else self.seconds
        return sum(self.texts[name].words for name in inputs if name != IVECTOR)


@dataclass(frozen=True)
class Preparation:
    """What a recipe does to every text, in training and in serving."""

    mask_names: bool = False
    cut: dict[str, int] = field(default_factory=dict)  # input -> characters

    def string(self, input: str, text: str) -> str:
        text = normalise(text)[: self.cut.get(input)]
        return mask_names(text) if self.mask_names else text

    def cuts(self, input: str, text: str) -> bool:
        return input in self.cut and len(normalise(text)) > self.cut[input]

    def prepare(self, sample: Sample, services: Services = NO_SERVICES) -> PreparedSample:
        texts = {
            name: analyse(self.string(name, text))
            for name in TEXT_INPUTS
            if (text := getattr(sample, name)) is not None
        }
        vector = None if sample.ivector is None else unit_length(sample.ivector)
        return PreparedSample(texts, vector, sample.seconds, services)
