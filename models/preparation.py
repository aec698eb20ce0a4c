"""A sample made ready for scoring."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from firstlang.models.llm.client import Client
from firstlang.models.sample import IVECTOR, TEXT, TEXT_INPUTS, Sample
from firstlang.models.text import formatting
from firstlang.models.text.masking import mask_names
from firstlang.models.text.normalising import normalise
from firstlang.models.text.views import Text, analyse
from firstlang.models.vectors import unit_length


@dataclass(frozen=True)
class Services:
    """What members may use where they run. No bundle holds it."""

    cache: bool = False  # keeps costly readings of a text on disk, which a server never does
    language_model: Client | None = None


NO_SERVICES = Services()


@dataclass(frozen=True, slots=True)
class PreparedSample:
    texts: dict[str, Text]
    vector: np.ndarray | None
    seconds: float | None
    services: Services = NO_SERVICES
    recased: bool = False  # the essay came all in capitals or all in lower case
    repetitive: Sequence[str] = ()  # the inputs whose repeats were dropped
    sent: Mapping[str, str] = field(default_factory=dict)  # each text as it came
    withheld: bool = False  # the recipe masks names or cuts texts
    explain: bool = False
    memo: dict[Any, Any] = field(default_factory=dict)  # for a member's costly reading of this sample

    def shared(self, input: str) -> str:
        """What another server may see: the text with its own layout, unless the recipe withholds a part of it."""
        return self.texts[input].string if self.withheld else self.sent[input].strip()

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
    unformat: tuple[str, ...] = ()  # the inputs whose formatting is removed; format 1 had none

    def string(self, input: str, text: str) -> str:
        text = self._cleaned(input, text)[: self.cut.get(input)]
        return mask_names(text) if self.mask_names else text

    def cuts(self, input: str, text: str) -> bool:
        return input in self.cut and len(self._cleaned(input, text)) > self.cut[input]

    def prepare(self, sample: Sample, services: Services = NO_SERVICES, explain: bool = False) -> PreparedSample:
        sent = {name: string for name in TEXT_INPUTS if (string := getattr(sample, name)) is not None}
        texts, recased, repetitive = {}, False, []
        for name, string in sent.items():
            text = analyse(self.string(name, string))
            if name in self.unformat and name == TEXT and formatting.has_one_case(text):
                text, recased = analyse(formatting.in_sentence_case(text.string)), True
            if name in self.unformat and formatting.is_repetitive(text):
                text = analyse(formatting.without_repeats(text.string))
                repetitive.append(name)
            texts[name] = text
        vector = None if sample.ivector is None else unit_length(sample.ivector)
        withheld = self.mask_names or not self.cut.keys().isdisjoint(sent)
        return PreparedSample(texts, vector, sample.seconds, services, recased, repetitive, sent, withheld, explain)

    def _cleaned(self, input: str, text: str) -> str:
        return formatting.unformatted(text) if input in self.unformat else normalise(text)
