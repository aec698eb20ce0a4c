"""Documents as padded tensors. Each distinct token is embedded once for the batch."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

UNKNOWN = 0
SPELLING_BYTES = 16
Sentences = Sequence[Sequence[str]]


class Ragged(NamedTuple):
    indices: Tensor  # (rows, longest), padded with 0
    lengths: Tensor  # (rows,)


class Batch(NamedTuple):
    words: Tensor  # (types,) rows of the embedding table
    spellings: Ragged  # for each type, its bytes
    sentences: Ragged  # for each sentence, its types
    documents: Ragged  # for each document, its sentences
    running_text: Ragged  # for each document, its types


def make_batch(documents: Sequence[Sentences], vocabulary: Mapping[str, int], device: torch.device) -> Batch:
    types: dict[str, int] = {}
    sentences: list[list[int]] = []
    members: list[range] = []
    for document in documents:
        members.append(range(len(sentences), len(sentences) + len(document)))
        sentences += [[types.setdefault(token, len(types)) for token in sentence] for sentence in document]
    return Batch(
        words=torch.tensor([vocabulary.get(token.lower(), UNKNOWN) for token in types], device=device),
        spellings=_pad([list(f" {token} ".encode()[:SPELLING_BYTES]) for token in types], device),
        sentences=_pad(sentences, device),
        documents=_pad(members, device),
        running_text=_pad([[t for s in member for t in sentences[s]] for member in members], device),
    )


def _pad(rows: Sequence[Sequence[int]], device: torch.device) -> Ragged:
    lengths = np.array([len(row) for row in rows], np.int64)
    indices = np.zeros((len(rows), lengths.max()), np.int64)
    indices[np.arange(indices.shape[1]) < lengths[:, None]] = [index for row in rows for index in row]
    return Ragged(torch.from_numpy(indices).to(device), torch.from_numpy(lengths).to(device))
