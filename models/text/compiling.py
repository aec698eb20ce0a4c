"""numba's options for the text loops."""

import ast
import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

import numba

Function = TypeVar("Function", bound=Callable)


def compiled(function: Function) -> Function:
    """Compiled without the GIL, and cached where there is a writable place for that."""
    try:
        dispatcher = numba.njit(function, nogil=True, cache=True, error_model="numpy")
    except RuntimeError:
        return numba.njit(function, nogil=True, error_model="numpy")
    # numba stamps a function by its own file alone, though callees and constants from others are compiled into it.
    dispatcher._cache._cache_file._source_stamp = _stamp(function.__module__)
    return dispatcher


@cache
def _stamp(module: str) -> str:
    """A hash of the module's source and of all that it imports from its package, however indirectly."""
    reached = [module]
    for name in reached:
        reached += sorted(_imports(name).difference(reached))
    return hashlib.sha256(b"".join(map(_source, reached))).hexdigest()


@cache
def _imports(module: str) -> set[str]:
    names = set()
    for statement in ast.parse(_source(module)).body:
        if isinstance(statement, ast.ImportFrom):
            names |= {str(statement.module), *(f"{statement.module}.{alias.name}" for alias in statement.names)}
        elif isinstance(statement, ast.Import):
            names |= {alias.name for alias in statement.names}
    return {name for name in names if name.split(".")[0] == module.split(".")[0] and name in sys.modules}


@cache
def _source(module: str) -> bytes:
    file = getattr(sys.modules[module], "__file__", None)
    return Path(file).read_bytes() if file else b""
