"""A sparse row against the weights of 16 labels at once: a feature's weights are one vector and one cache line."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import carray, types
from numba.core import cgutils
from numba.extending import intrinsic
from scipy import sparse

from firstlang.models.text.compiling import compiled
from firstlang.models.text.prefetching import prefetch

LANES = 16
AHEAD = 32  # features; how early their weights are asked for, so that the cache misses overlap
_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
# A block: the addresses of its CSR arrays, its first feature among all blocks', and the weight of its inner products.
_LAYOUT = np.dtype(
    [("starts", int), ("features", int), ("values", int), ("first", int), ("weight", np.float32), ("dense", bool)],
    align=True,
)


class Rows:
    """Blocks side by side, without a copy. `layout` holds their addresses, and is good while this object lives."""

    def __init__(self, blocks: Sequence[tuple[Any, float]]) -> None:
        self._arrays = [_csr_arrays(matrix) for matrix, _ in blocks]
        self.bounds = np.cumsum([0, *(matrix.shape[1] for matrix, _ in blocks)])
        self.layout = np.array(
            [
                (*(array.ctypes.data for array in arrays), first, weight, not sparse.issparse(matrix))
                for arrays, first, (matrix, weight) in zip(self._arrays, self.bounds, blocks, strict=False)
            ],
            _LAYOUT,
        )

    def zero_weights(self) -> np.ndarray:
        """(features, LANES), starting on a cache line."""
        room = np.zeros((self.bounds[-1] + 1) * LANES, np.float32)
        start = -room.ctypes.data // room.itemsize % LANES
        return room[start : start + self.bounds[-1] * LANES].reshape(-1, LANES)


def _csr_arrays(matrix: Any) -> tuple[np.ndarray, ...]:
    if sparse.issparse(matrix):
        matrix = matrix.tocsr()
        arrays = matrix.indptr, matrix.indices, matrix.data
    else:  # its rows share one list of features
        rows, columns = matrix.shape
        arrays = np.arange(rows + 1) * columns, np.arange(columns), matrix.ravel()
    return tuple(map(np.ascontiguousarray, arrays, (np.int64, np.int32, np.float32)))


@compiled
def multiply(layout: np.ndarray, row: int, weights: np.ndarray, scores: np.ndarray) -> None:
    """`scores[:] = row @ weights`"""
    scores[:] = 0
    for block in layout:
        features, values = _entries(block, row)
        _gather(weights[block.first :], features, values, scores)


@compiled
def add(layout: np.ndarray, row: int, weights: np.ndarray, steps: np.ndarray, scaled: np.ndarray) -> None:
    """`weights += outer(row, steps)`, each block times its weight. `scaled` is room for LANES numbers."""
    for block in layout:
        for lane in range(LANES):
            scaled[lane] = block.weight * steps[lane]
        features, values = _entries(block, row)
        _scatter(weights[block.first :], features, values, scaled)


@compiled
def announce(layout: np.ndarray, row: int) -> None:
    """Starts to load a row that is read next. The CPU would guess the rest of a long one, but never its start."""
    for block in layout:
        features, values = _entries(block, row)
        for entry in range(0, min(len(features), 4 * AHEAD), LANES):
            prefetch(features, np.uint64(entry))
            prefetch(values, np.uint64(entry))


@compiled
def squared_lengths(layout: np.ndarray, rows: int) -> np.ndarray:
    lengths = np.zeros(rows)
    for block in layout:
        for row in range(rows):
            values = _entries(block, row)[1]
            lengths[row] += block.weight * np.dot(values, values)
    return lengths


@compiled
def _entries(block: Any, row: int) -> tuple[np.ndarray, np.ndarray]:
    starts = carray(_pointer(block.starts), row + 2, np.int64)
    start, end = starts[row], starts[row + 1]
    features, values = carray(_pointer(block.features), end, np.uint32), carray(_pointer(block.values), end, np.float32)
    return features[: end - start] if block.dense else features[start:], values[start:]


@intrinsic
def _pointer(_: Any, address: Any) -> Any:
    return types.voidptr(address), lambda _, builder, __, arguments: builder.inttoptr(arguments[0], cgutils.voidptr_t)


@intrinsic
def _gather(_: Any, weights: Any, features: Any, values: Any, sums: Any) -> Any:
    """`sums += values @ weights[features]`"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        *row, sums = _arrays(context, builder, signature, arguments)
        total = cgutils.alloca_once_value(builder, builder.load(_vectors(builder, sums), align=4))
        with _each_entry(builder, *row) as (weights, value):
            builder.store(builder.fadd(builder.load(total), builder.fmul(builder.load(weights, align=4), value)), total)
        builder.store(builder.load(total), _vectors(builder, sums), align=4)

    return types.void(weights, features, values, sums), generate


@intrinsic
def _scatter(_: Any, weights: Any, features: Any, values: Any, steps: Any) -> Any:
    """`weights[features] += outer(values, steps)`"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        *row, steps = _arrays(context, builder, signature, arguments)
        steps = builder.load(_vectors(builder, steps), align=4)
        with _each_entry(builder, *row) as (weights, value):
            builder.store(builder.fadd(builder.load(weights, align=4), builder.fmul(steps, value)), weights, align=4)

    return types.void(weights, features, values, steps), generate


@contextmanager
def _each_entry(builder: Any, weights: Any, features: Any, values: Any) -> Iterator[tuple[Any, Any]]:
    """Emits a loop, whose body gets the address of a feature's weights, and its value in every lane."""

    def weights_of(entry: Any) -> Any:
        feature = builder.zext(builder.load(builder.gep(features.data, [entry])), entry.type)
        return builder.gep(_vectors(builder, weights), [feature])

    size = features.nitems
    last = builder.sub(size, size.type(1))
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
    fetch = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
    with cgutils.for_range(builder, size) as loop:
        later = builder.add(loop.index, size.type(AHEAD))
        later = builder.select(builder.icmp_signed("<", later, last), later, last)
        builder.call(fetch, [builder.bitcast(weights_of(later), cgutils.voidptr_t), _INT(0), _INT(3), _INT(1)])
        value = builder.insert_element(_VECTOR(None), builder.load(builder.gep(values.data, [loop.index])), _INT(0))
        yield weights_of(loop.index), builder.shuffle_vector(value, value, ir.VectorType(_INT, LANES)(None))


def _arrays(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    return [context.make_array(kind)(context, builder, x) for kind, x in zip(signature.args, arguments, strict=True)]


def _vectors(builder: Any, array: Any) -> Any:
    return builder.bitcast(array.data, _VECTOR.as_pointer())
