"""A ridge on a frozen pretrained encoder: each layer's mean over the text's tokens."""

import threading
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, ClassVar

import numpy as np

from firstlang.models import pretrained
from firstlang.models.arrays import Array
from firstlang.models.caching import cached
from firstlang.models.members.member import Cost, Member
from firstlang.models.prediction import Notice
from firstlang.models.preparation import PreparedSample
from firstlang.models.text.table import WEIGHT_SCALE
from firstlang.models.vectors import unit_length

WINDOW = 256  # tokens
MAX_CHARACTERS = 10_000
_tokenising = threading.Lock()


@dataclass(frozen=True)
class EncoderMember(Member):
    kind: ClassVar[str] = "encoder"
    cost: ClassVar[Cost] = Cost.TORCH

    input: str
    name: str
    mean: Array
    deviation: Array
    weights: Array  # (features, labels) float16, times WEIGHT_SCALE
    bias: tuple[float, ...]

    def scores(self, sample: PreparedSample) -> np.ndarray:
        encoded = (cached_encoding if sample.services.cache else encode)(self.name, sample.texts[self.input].string)
        return unit_length((encoded - self.mean) / self.deviation) @ self.weights / WEIGHT_SCALE + np.array(self.bias)

    def notices(self, sample: PreparedSample) -> list[Notice]:
        return [Notice.start_only(self.input)] if len(sample.texts[self.input].string) > MAX_CHARACTERS else []


def cached_encoding(name: str, text: str) -> np.ndarray:
    kind = f"{name}@{pretrained.REVISIONS[name]} windows {WINDOW} to {MAX_CHARACTERS}"
    return cached(kind, text.encode(), partial(encode, name, text))


def encode(name: str, text: str) -> np.ndarray:
    tokeniser, model = _load(name)
    import torch

    with _tokenising:
        pieces = tokeniser(text[:MAX_CHARACTERS], add_special_tokens=False)["input_ids"]
    sums = []
    with torch.inference_mode():
        for window in np.array_split(pieces, max(-(-len(pieces) // WINDOW), 1)):
            ids = torch.tensor([[tokeniser.cls_token_id, *window, tokeniser.sep_token_id]], device=model.device)
            layers = model(ids, output_hidden_states=True).hidden_states
            sums.append(torch.cat(layers, dim=2)[0, 1:-1].sum(dim=0))
        return (torch.stack(sums).sum(dim=0) / max(len(pieces), 1)).cpu().numpy()


@cache
def _load(name: str) -> tuple[Any, Any]:
    pretrained.require_extra("neural", f"the encoder {name}")
    model = pretrained.load("AutoModel", name).to(pretrained.device()).eval()
    return pretrained.load("AutoTokenizer", name), model
