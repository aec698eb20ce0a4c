"""The CPU's prefetch instruction, which numba doesn't offer."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_INT = ir.IntType(32)
_READ, _KEEP_CLOSE, _DATA = _INT(0), _INT(3), _INT(1)


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Starts to load `array[index]` into the cache, without waiting for it. An index past the end does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        instruction = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(instruction, [address, _READ, _KEEP_CLOSE, _DATA])

    return types.void(array, types.uint64), generate
