"""float16 arithmetic for numba, which has none on a CPU.

A half's sign, exponent and fraction, moved to a float32's places, give its value over 2**112. That needs
no F16C instructions, which some virtual machines hide. Arrays arrive viewed as int16.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 16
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
def add_lanes(_: Any, sums: Any, at: Any, halves: Any, start: Any, factor: Any) -> Any:
    """`sums[at:at + LANES] += factor * halves[start:start + LANES]`, as one vector operation."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target, source = (context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 2))
        row = _load(builder, source.data, arguments[3], LANES)
        spread = builder.insert_element(ir.Constant(row.type, None), arguments[4], ir.IntType(32)(0))
        spread = builder.shuffle_vector(spread, spread, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))
        pointer = builder.bitcast(builder.gep(target.data, [arguments[1]]), row.type.as_pointer())
        builder.store(builder.fadd(builder.load(pointer, align=4), builder.fmul(row, spread)), pointer, align=4)

    return types.void(sums, types.int64, halves, types.int64, types.float32), generate
