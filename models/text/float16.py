"""float16 arithmetic for numba, which has none on a CPU.

A half's sign, exponent and fraction, moved to a float32's places, give its value over 2**112. That needs
no F16C instructions, which some virtual machines hide. Arrays arrive viewed as int16.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8  # wider loads reach past short rows, into cache lines that were not fetched
_SIGN_AND_BITS = 0x8FFFE000 - 2**32
_REBIAS = 2.0**112


def to_halves(values: np.ndarray) -> np.ndarray:
    """float16 without infinities, and without subnormals, which would be slow to multiply."""
    limits = np.finfo(np.float16)
    return np.where(np.abs(values) < limits.tiny, 0, values.clip(limits.min, limits.max)).astype(np.float16)


def _load(builder: Any, pointer: Any, index: Any, lanes: int) -> Any:
    shorts, ints, floats = (ir.VectorType(t, lanes) for t in (ir.IntType(16), ir.IntType(32), ir.FloatType()))
    halves = builder.load(builder.bitcast(builder.gep(pointer, [index]), shorts.as_pointer()), align=2)
    bits = builder.shl(builder.sext(halves, ints), ir.Constant(ints, [13] * lanes))
    bits = builder.and_(bits, ir.Constant(ints, [_SIGN_AND_BITS] * lanes))
    return builder.fmul(builder.bitcast(bits, floats), ir.Constant(floats, [_REBIAS] * lanes))


@intrinsic
def half_at(_: Any, halves: Any, index: Any) -> Any:
    """`halves[index]` as a float32."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        return builder.extract_element(_load(builder, data, arguments[1], 1), ir.IntType(32)(0))

    return types.float32(halves, types.int64), generate


@intrinsic
def sum_rows(_: Any, sums: Any, halves: Any, rows: Any, width: Any, factors: Any) -> Any:
    """`sums[:LANES]` becomes the sum of `factors[i] * halves[rows[i] * width:][:LANES]`, in vector registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, halves, rows, factors = (
            context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 1, 2, 4)
        )
        floats, first = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32)(0)
        total = cgutils.alloca_once_value(builder, ir.Constant(floats, None))
        with cgutils.for_range(builder, rows.nitems) as loop:
            row, factor = (builder.load(builder.gep(array.data, [loop.index])) for array in (rows, factors))
            lanes = _load(builder, halves.data, builder.mul(builder.zext(row, ir.IntType(64)), arguments[3]), LANES)
            spread = builder.insert_element(ir.Constant(floats, None), factor, first)
            spread = builder.shuffle_vector(spread, spread, ir.Constant(ir.VectorType(first.type, LANES), None))
            builder.store(builder.fadd(builder.load(total), builder.fmul(lanes, spread)), total)
        builder.store(builder.load(total), builder.bitcast(sums.data, floats.as_pointer()), align=4)

    return types.void(sums, halves, rows, types.int64, factors), generate
