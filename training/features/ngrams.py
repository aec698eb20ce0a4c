"""A feature space's vocabulary and matrix for a corpus, by the loops that serve predictions."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from firstlang.models.text.compiling import compiled
from firstlang.models.text.float16 import to_halves
from firstlang.models.text.hashing import close, directory_of, lengthen
from firstlang.models.text.spaces import Space
from firstlang.models.text.table import Vocabulary
from firstlang.models.text.views import Text
from firstlang.models.text.weighting import count, weigh

BATCH = 512  # texts whose symbols are copied side by side at a time


def fit_vocabulary(
    space: Space, texts: Sequence[Text], min_df: int, max_features: int = 0, idf_offset: float = 1
) -> Vocabulary:
    views = [text.view(space.view) for text in texts]
    hashes, filled = np.empty(sum(map(len, views)), np.uint64), 0
    for _, symbols, bounds in _batches(views):
        filled += _once_for_each_text(symbols, bounds, space.order, hashes[filled:])
    hashes[:filled].sort()
    keys, df = _runs(hashes[:filled], min_df)
    if max_features:
        kept = np.sort(np.argsort(-df, kind="stable")[:max_features])
        keys, df = keys[kept], df[kept]
    return Vocabulary(close(keys), to_halves(np.append(np.log(len(texts) / df) + idf_offset, 0)))


def vectorise(space: Space, vocabulary: Vocabulary, texts: Sequence[Text]) -> sparse.csr_matrix:
    """(texts, features) float32, each row of unit length or empty."""
    views = [text.view(space.view) for text in texts]
    keys, directory, idf = vocabulary.keys, directory_of(vocabulary.keys), vocabulary.idf.view(np.int16)
    room = sum(map(len, views))  # pages that are never written take no memory
    values, features, starts = np.empty(room, np.float32), np.empty(room, np.int32), np.zeros(len(texts) + 1, np.int64)
    for first, symbols, bounds in _batches(views):
        rows = values, features.view(np.uint32), starts[first:]
        _fill_rows(symbols, bounds, space.order, space.weighting, keys, directory, idf, rows)
    for array in (values, features):
        array.resize(starts[-1], refcheck=False)
    return sparse.csr_matrix((values, features, starts), shape=(len(texts), len(keys) - 1))


def _batches(views: list[np.ndarray]) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    for first in range(0, len(views), BATCH):
        batch = views[first : first + BATCH]
        yield first, np.concatenate(batch), np.cumsum([0, *map(len, batch)])


@compiled
def _once_for_each_text(symbols: np.ndarray, bounds: np.ndarray, order: int, distinct: np.ndarray) -> int:
    """Lists each text's distinct n-grams, so that a hash is listed as often as it has documents."""
    longest = np.diff(bounds).max()
    hashes = np.empty(longest, np.uint64)
    bits = int(np.log2(longest + 1)) + 3
    # A hash table of places in `distinct`, counted from 1. Those of earlier texts are as good as empty.
    places, shift, mask = np.zeros(2**bits, np.int64), np.uint64(64 - bits), np.uint64(2**bits - 1)
    filled = 0
    for i in range(len(bounds) - 1):
        earlier = filled
        for key in hashes[: lengthen(hashes, symbols[bounds[i] : bounds[i + 1]], 0, order)]:
            slot = key >> shift
            while places[slot] > earlier and distinct[places[slot] - 1] != key:
                slot = (slot + np.uint64(1)) & mask
            if places[slot] <= earlier:
                distinct[filled] = key
                filled += 1
                places[slot] = filled
    return filled


@compiled
def _runs(ordered: np.ndarray, shortest: int) -> tuple[np.ndarray, np.ndarray]:
    """The values that come at least so often, and how often. They overwrite the start of `ordered`."""
    lengths = np.empty(len(ordered) // max(shortest, 1), np.int64)
    kept = start = 0
    for end in range(1, len(ordered) + 1):
        if end == len(ordered) or ordered[end] != ordered[start]:
            if end - start >= shortest:
                ordered[kept], lengths[kept] = ordered[start], end - start
                kept += 1
            start = end
    return ordered[:kept], lengths[:kept]


@compiled
def _fill_rows(
    symbols: np.ndarray,
    bounds: np.ndarray,
    order: int,
    weighting: int,
    keys: np.ndarray,
    directory: np.ndarray,
    idf: np.ndarray,
    rows: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> None:
    values, features, starts = rows
    hashes = np.empty(np.diff(bounds).max(), np.uint64)
    tf = np.zeros(len(keys), np.uint32)
    for i in range(len(bounds) - 1):
        at = starts[i]
        ngrams = lengthen(hashes, symbols[bounds[i] : bounds[i + 1]], 0, order)
        starts[i + 1] = at + count(hashes[:ngrams], keys, directory, idf, 1, tf, features[at:])
        weigh(features[at : starts[i + 1]], tf, idf, 1, weighting, values[at:], bounds[i + 1] - bounds[i])
