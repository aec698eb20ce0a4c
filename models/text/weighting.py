"""From n-gram hashes to a weighted vector of unit length. Training and serving both come through here."""

import numpy as np

from firstlang.models.text.compiling import compiled
from firstlang.models.text.float16 import half_at
from firstlang.models.text.hashing import find, search_start
from firstlang.models.text.prefetching import prefetch
from firstlang.models.text.spaces import BTR, LTC, NNC

LINE = 32  # halves in a cache line
_LOG_TF = (1 + np.log(np.arange(256).clip(1))).astype(np.float32)


@compiled
def count(
    hashes: np.ndarray,
    keys: np.ndarray,
    directory: np.ndarray,
    rows: np.ndarray,
    width: int,
    tf: np.ndarray,
    found: np.ndarray,
) -> int:
    """Lists the distinct known n-grams in `found`, counts them in `tf`, and returns their number.

    `tf` has a zero for each key, and `weigh` puts the zeros back. Their `rows` are fetched ahead for it.
    """
    # Each loop asks for the memory that a later one reads, so that the cache misses overlap.
    for i in range(len(hashes)):
        prefetch(keys, search_start(hashes[i], directory))
    for i in range(len(hashes)):
        found[i] = find(hashes[i], keys, directory)
        row = np.uint64(found[i]) * np.uint64(width)
        prefetch(tf, np.uint64(found[i]))
        prefetch(rows, row)
        prefetch(rows, row + np.uint64(min(width, LINE) - 1))  # most rows reach into a second cache line
    tf[len(keys) - 1] = 1  # unknown n-grams land here, and so are never new
    distinct = np.uint64(0)
    for i in range(len(hashes)):
        feature = found[i]
        found[distinct] = feature
        distinct += np.uint64(tf[feature] == 0)
        tf[feature] += 1
    tf[len(keys) - 1] = 0
    return int(np.int64(distinct))


@compiled
def weigh(
    found: np.ndarray, tf: np.ndarray, rows: np.ndarray, width: int, weighting: int, values: np.ndarray, length: int
) -> None:
    """Fills `values` for the features `found`. A feature's idf is the first of its `width` halves in `rows`.

    `length` is the text's number of symbols.
    """
    squares = 0.0
    for i in range(len(found)):
        feature = found[i]
        times = tf[feature]
        tf[feature] = 0
        if weighting == NNC:
            value = np.float32(times)
        else:
            value = half_at(rows, feature * width)
            if weighting == LTC:
                value *= _LOG_TF[times] if times < len(_LOG_TF) else np.float32(1 + np.log(times))
        values[i] = value
        squares += float(value * value)
    if weighting == BTR:
        squares = float(length)
    scale = np.float32(1 / np.sqrt(squares) if squares else 0)
    for i in range(len(found)):
        values[i] *= scale
