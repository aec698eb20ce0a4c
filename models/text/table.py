"""Every linear model's weights for one text input, so that one look-up of an n-gram serves them all."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from firstlang.models.arrays import Array
from firstlang.models.text.compiling import compiled
from firstlang.models.text.float16 import LANES, sum_rows, to_halves
from firstlang.models.text.hashing import directory_of, lengthen
from firstlang.models.text.spaces import parse_space
from firstlang.models.text.views import Text
from firstlang.models.text.weighting import count, weigh

WEIGHT_SCALE = 256  # weights are small; this lifts them into float16's precise range
PADDING = 16  # zeros after the last row, for its lanes to reach into
_scratch = threading.local()


@dataclass(frozen=True)
class Vocabulary:
    keys: np.ndarray  # sorted, and closed by END
    idf: np.ndarray  # float16, one for each key


class _Place(NamedTuple):
    """Where one space lies in a table's arrays."""

    view: int
    order: int
    weighting: int
    key: int
    key_end: int
    entry: int  # of its directory
    entry_end: int
    row: int
    width: int  # an idf and the weights
    column: int  # among the products of all spaces


@dataclass(frozen=True)
class NgramTable:
    spaces: tuple[str, ...]  # by view and order, so that each order's hashes continue the last one's
    sizes: tuple[int, ...]  # keys in each space
    columns: tuple[int, ...]  # weights for each key of that space
    keys: Array
    rows: Array  # float16; for each key its idf, then its weights

    def __post_init__(self) -> None:
        # The compiled loop checks no bounds, and a bundle may come from a stranger.
        cells = sum(size * (1 + columns) for size, columns in zip(self.sizes, self.columns, strict=True))
        if (
            (self.keys.dtype, self.keys.shape) != (np.uint64, (sum(self.sizes),))
            or (self.rows.dtype, self.rows.shape) != (np.float16, (cells + PADDING,))
            or min(self.sizes + self.columns) < 1
            or len(self.spaces) != len(self.sizes)
            or list(self.spaces) != sorted(self.spaces, key=parse_space)
            or (~self.keys[np.cumsum(self.sizes) - 1]).any()
        ):
            raise ValueError("the n-gram table's arrays don't match its spaces")

    @classmethod
    def pack(cls, weights: Mapping[str, tuple[Vocabulary, np.ndarray]]) -> "NgramTable":
        """From each space's vocabulary and (features, columns) weights."""
        spaces = tuple(sorted(weights, key=parse_space))
        rows = []
        for vocabulary, matrix in map(weights.__getitem__, spaces):
            block = np.zeros((len(vocabulary.keys), 1 + matrix.shape[1]), np.float16)
            block[:, 0] = vocabulary.idf
            block[:-1, 1:] = to_halves(matrix * WEIGHT_SCALE)
            rows.append(block.ravel())
        return cls(
            spaces,
            sizes=tuple(len(weights[space][0].keys) for space in spaces),
            columns=tuple(weights[space][1].shape[1] for space in spaces),
            keys=np.concatenate([weights[space][0].keys for space in spaces]),
            rows=np.concatenate([*rows, np.zeros(PADDING, np.float16)]),
        )

    def weights(self, space: str) -> tuple[np.ndarray, np.ndarray]:
        """One space's keys and their (features, columns) weights."""
        at = self.spaces.index(space)
        place = _Place(*self._search[0][at])
        block = self.rows[place.row : place.row + (self.sizes[at] - 1) * place.width].reshape(-1, place.width)
        return self.keys[place.key : place.key_end - 1], block[:, 1:].astype(np.float32) / WEIGHT_SCALE

    def score(self, text: Text, wanted: np.ndarray) -> np.ndarray:
        """Every column's product with the text. `wanted` is (spaces, 2): the range of columns to compute."""
        layout, directories, keys, rows = self._search
        tf = getattr(_scratch, "tf", None)
        if tf is None or len(tf) < max(self.sizes):
            tf = _scratch.tf = np.zeros(max(self.sizes), np.uint32)
        return _score(text.symbols, text.bounds, layout, wanted, keys, directories, rows, tf, sum(self.columns))

    @cached_property
    def _search(self) -> tuple[np.ndarray, ...]:
        layout, directories = [], []
        key = entry = row = column = 0
        for name, size, columns in zip(self.spaces, self.sizes, self.columns, strict=True):
            directories.append(directory_of(self.keys[key : key + size]))
            entry_end = entry + len(directories[-1])
            layout.append(_Place(*parse_space(name), key, key + size, entry, entry_end, row, 1 + columns, column))
            key, entry, row, column = key + size, entry_end, row + size * (1 + columns), column + columns
        # Read-only whether mapped or not, so that one compiled signature serves both.
        keys, rows = self.keys.view(np.uint64), self.rows.view(np.int16)
        keys.flags.writeable = rows.flags.writeable = False
        return np.array(layout), np.concatenate(directories), keys, rows


@compiled
def _score(
    symbols: np.ndarray,
    bounds: np.ndarray,
    layout: np.ndarray,
    wanted: np.ndarray,
    keys: np.ndarray,
    directories: np.ndarray,
    rows: np.ndarray,
    tf: np.ndarray,
    columns: int,
) -> np.ndarray:
    longest = (bounds[:, 1] - bounds[:, 0]).max()
    hashes = np.empty(longest, np.uint64)
    found = np.empty(longest, np.uint32)
    values = np.empty(longest, np.float32)
    scores = np.zeros(columns, np.float64)
    sums = np.empty(LANES, np.float32)
    hashed_view, hashed_order = -1, 0
    for space in range(len(layout)):
        if wanted[space, 0] >= wanted[space, 1]:
            continue
        view, order, weighting, key, key_end, entry, entry_end, row, width, column = layout[space]  # a _Place
        sequence = symbols[bounds[view, 0] : bounds[view, 1]]
        ngrams = lengthen(hashes, sequence, hashed_order if view == hashed_view else 0, order)
        hashed_view, hashed_order = view, order
        distinct = count(hashes[:ngrams], keys[key:key_end], directories[entry:entry_end], rows[row:], width, tf, found)
        weigh(found[:distinct], tf, rows[row:], width, weighting, values, len(sequence))
        for start in range(wanted[space, 0], wanted[space, 1], LANES):
            # The last lanes overlap those before, and so stay within the row that was fetched.
            first = max(min(start, wanted[space, 1] - LANES), wanted[space, 0])
            sum_rows(sums, rows[row + 1 + first :], found[:distinct], width, values)
            for lane in range(min(LANES, wanted[space, 1] - first)):
                scores[column + first + lane] = sums[lane] / WEIGHT_SCALE
    return scores
