"""A trained network as a bundle keeps it. torch is imported on first use."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from firstlang.models import pretrained
from firstlang.models.arrays import Array
from firstlang.models.members.gated.preparation import prepare
from firstlang.models.members.gated.settings import GatedSettings
from firstlang.models.members.member import Cost, Member
from firstlang.models.prediction import Notice
from firstlang.models.preparation import PreparedSample

if TYPE_CHECKING:
    from firstlang.models.members.gated.network import GatedNetwork


@dataclass(frozen=True)
class GatedMember(Member):
    kind: ClassVar[str] = "gated"
    cost: ClassVar[Cost] = Cost.TORCH

    input: str
    settings: GatedSettings
    words: Array  # the vocabulary as UTF-8, a word a line; row 0 of the embedding is the unknown word
    weights: dict[str, Array]

    def scores(self, sample: PreparedSample) -> np.ndarray:
        return self.score_each([sample.texts[self.input].string])[0]

    def notices(self, sample: PreparedSample) -> list[Notice]:
        return [Notice.start_only(self.input)] if prepare(sample.texts[self.input].string, self.settings).cut else []

    def score_each(self, texts: Sequence[str]) -> np.ndarray:
        network = self._network
        from firstlang.models.members.gated.inference import score_texts

        return score_texts(network, self._vocabulary, [prepare(text, self.settings) for text in texts])

    @cached_property
    def _vocabulary(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words.tobytes().decode().split("\n"), start=1)}

    @cached_property
    def _network(self) -> "GatedNetwork":
        pretrained.require_extra("neural", 'the model "gated"')
        import torch

        from firstlang.models.members.gated.network import GatedNetwork

        words, dimension = self.weights["embedding.weight"].shape
        network = GatedNetwork(self.settings, words, dimension, len(self.weights["softmax_layer.bias"]))
        network.load_state_dict({name: torch.tensor(a.astype(np.float32)) for name, a in self.weights.items()})
        return network.to(pretrained.device()).eval()
