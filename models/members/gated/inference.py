"""Scoring prepared texts with a network, in training and in serving alike."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from firstlang.models.members.gated.batching import Sentences, make_batch
from firstlang.models.members.gated.network import GatedNetwork
from firstlang.models.members.gated.preparation import Prepared, windows


@torch.no_grad()
def score_texts(network: GatedNetwork, vocabulary: Mapping[str, int], texts: Sequence[Prepared]) -> np.ndarray:
    """(texts, labels), the mean over each text's windows; zeros for a text without a token."""
    size = network.settings.window
    scores = np.zeros((len(texts), network.softmax_layer.out_features))
    for row, text in enumerate(texts):
        if text.sentences:
            parts: list[Sentences] = [[w] for w in windows(text.tokens, size)] if size else [text.sentences]
            batch = make_batch(parts, vocabulary, network.embedding.weight.device)
            scores[row] = network(batch).mean(dim=0).cpu().numpy()
    return scores
