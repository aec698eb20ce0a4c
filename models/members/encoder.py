"""A frozen pretrained encoder as features: each layer's mean over the text's tokens."""

import threading
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from firstlang.models import pretrained
from firstlang.models.arrays import Array
from firstlang.models.vectors import unit_length

WINDOW = 256  # tokens
MAX_CHARACTERS = 10_000
_tokenising = threading.Lock()


@dataclass(frozen=True)
class EncoderFeatures:
    name: str
    mean: Array
    deviation: Array

    def scale(self, encodings: np.ndarray) -> np.ndarray:
        return unit_length((encodings - self.mean) / self.deviation)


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
