"""The Gram matrix: each row's inner products with the rows that can be fitted on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from firstlang.models.text.compiling import compiled

DENSE_SHARE = 1 / 8  # features in more of the documents than this are cheaper through BLAS
TILE = 1024


def gram_matrix(blocks: Sequence[tuple[Any, float]], fitted: int) -> np.ndarray:
    """(rows, fitted) float32. Only the lower triangle is computed, and then mirrored."""
    gram = np.zeros((blocks[0][0].shape[0], fitted), np.float32)
    for matrix, weight in blocks:
        if sparse.issparse(matrix):
            columns = matrix.tocsc()
            is_common = np.diff(columns.indptr) > len(gram) * DENSE_SHARE
            by_row = (matrix.indptr, matrix.indices, matrix.data)
            _add_rare(gram, by_row, (columns.indptr, columns.indices, columns.data), is_common, np.float32(weight))
            matrix = columns[:, is_common]
        for start in range(0, matrix.shape[1], 2 * TILE):
            dense = matrix[:, start : start + 2 * TILE]
            dense = dense.toarray() if sparse.issparse(dense) else dense
            for row in range(0, len(gram), TILE):
                end = min(row + TILE, fitted)
                gram[row : row + TILE, :end] += (np.float32(weight) * dense[row : row + TILE]) @ dense[:end].T
    _mirror(gram)
    return gram


@compiled
def _add_rare(gram: np.ndarray, by_row: tuple, by_column: tuple, is_common: np.ndarray, weight: np.float32) -> None:
    row_starts, features, values = by_row
    column_starts, others, other_values = by_column
    column_ends = column_starts[:-1].copy()  # a column lists its rows in order; this is where those so far end
    for row in range(len(gram)):
        sums = gram[row]
        for at in range(row_starts[row], row_starts[row + 1]):
            feature, value = features[at], weight * values[at]
            if not is_common[feature]:
                column_ends[feature] += row < gram.shape[1]
                for other in range(np.uint64(column_starts[feature]), np.uint64(column_ends[feature])):
                    sums[np.uint32(others[other])] += value * other_values[other]


@compiled
def _mirror(gram: np.ndarray) -> None:
    size = gram.shape[1]
    for first in range(0, size, 16):  # a cache line of rows at a time
        for column in range(min(first + 16, size)):
            for row in range(max(first, column), min(first + 16, size)):
                gram[column, row] = gram[row, column]


@compiled
def among(gram: np.ndarray, rows: np.ndarray, room: np.ndarray) -> np.ndarray:
    """`gram[np.ix_(rows, rows)]` in the start of `room`, since fresh memory of that size is slow to come by."""
    part = room[: len(rows) ** 2].reshape(len(rows), len(rows))
    for i in range(len(rows)):
        source = gram[rows[i]]
        for j in range(len(rows)):
            part[i, j] = source[rows[j]]
    return part
