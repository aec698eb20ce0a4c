"""A feature space's vocabulary and matrix for a corpus, by the loops that serve predictions."""

from collections.abc import Sequence

import numpy as np
from firstlang.models.text.compiling import compiled
from firstlang.models.text.float16 import to_halves
from firstlang.models.text.hashing import close, directory_of, lengthen
from firstlang.models.text.spaces import NNC, Space
from firstlang.models.text.table import Vocabulary
from firstlang.models.text.views import Text
from firstlang.models.text.weighting import count, weigh
from scipy import sparse


def fit_vocabulary(
    space: Space, texts: Sequence[Text], min_df: int, max_features: int = 0, idf_offset: float = 1
) -> Vocabulary:
    symbols, bounds = _joined(space, texts)
    hashes, times = np.unique(_all_hashes(symbols, bounds, space.order), return_counts=True)
    candidates = Vocabulary(close(hashes[times >= min_df]), np.zeros(0, np.float16))
    del hashes, times
    counted = vectorise(space._replace(weighting=NNC), candidates, texts)
    df = np.bincount(counted.indices, minlength=counted.shape[1])
    kept = np.flatnonzero(df >= min_df)
    if max_features:
        kept = np.sort(kept[np.argsort(-df[kept], kind="stable")[:max_features]])
    idf = np.log(len(texts) / df[kept]) + idf_offset
    return Vocabulary(close(candidates.keys[kept]), to_halves(np.append(idf, 0)))


def vectorise(space: Space, vocabulary: Vocabulary, texts: Sequence[Text]) -> sparse.csr_matrix:
    """(texts, features) float32, each row of unit length or empty."""
    symbols, bounds = _joined(space, texts)
    keys, idf = vocabulary.keys, vocabulary.idf.view(np.int16)
    parts = _rows(symbols, bounds, space.order, space.weighting, keys, directory_of(keys), idf)
    return sparse.csr_matrix(parts, shape=(len(texts), len(keys) - 1))


def _joined(space: Space, texts: Sequence[Text]) -> tuple[np.ndarray, np.ndarray]:
    views = [text.view(space.view) for text in texts]
    return np.concatenate(views), np.cumsum([0, *map(len, views)])


@compiled
def _all_hashes(symbols: np.ndarray, bounds: np.ndarray, order: int) -> np.ndarray:
    hashes = np.empty(len(symbols), np.uint64)
    filled = 0
    for i in range(len(bounds) - 1):
        filled += lengthen(hashes[filled:], symbols[bounds[i] : bounds[i + 1]], 0, order)
    return hashes[:filled]


@compiled
def _rows(
    symbols: np.ndarray,
    bounds: np.ndarray,
    order: int,
    weighting: int,
    keys: np.ndarray,
    directory: np.ndarray,
    idf: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    hashes = np.empty(np.diff(bounds).max(), np.uint64)
    tf = np.zeros(len(keys), np.uint32)
    features = np.empty(len(symbols), np.uint32)
    values = np.empty(len(symbols), np.float32)
    starts = np.zeros(len(bounds), np.int64)
    for i in range(len(bounds) - 1):
        at = starts[i]
        ngrams = lengthen(hashes, symbols[bounds[i] : bounds[i + 1]], 0, order)
        starts[i + 1] = at + count(hashes[:ngrams], keys, directory, idf, 1, tf, features[at:])
        weigh(features[at : starts[i + 1]], tf, idf, 1, weighting, values[at:])
    return values[: starts[-1]].copy(), features[: starts[-1]].astype(np.int32), starts
