"""Runs a reader in a process of its own, under a cap on memory and time, so that a crash or a bomb costs one answer.

PDFium also may not be called from two threads of one process.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

from firstlang.models.documents import limits
from firstlang.models.errors import InputError, LimitError, UnavailableError

_ERRORS = {error.__name__: error for error in (InputError, LimitError)}


def read_apart(reader: str, data: bytes) -> Any:
    """What `read(data)` of that module of this package returns, by way of JSON."""
    command = [sys.executable, "-P", "-m", __name__, reader, str(limits.MAX_MEMORY)]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    try:
        ended = subprocess.run(command, input=data, capture_output=True, timeout=limits.MAX_SECONDS, env=environment)
    except subprocess.TimeoutExpired:
        raise limits.past_limit(limits.MAX_SECONDS, "seconds of reading") from None
    if ended.returncode:  # PDFium aborts where it can't allocate
        raise LimitError(
            limits.FIELD,
            f"the document is damaged, or unpacks past the limit of {limits.MAX_MEMORY:,} bytes; save it again",
        )
    kind, result = json.loads(ended.stdout)
    if kind == "ImportError":
        raise UnavailableError(f"reading this document needs a package that is missing ({result}); install it")
    if kind in _ERRORS:
        raise _ERRORS[kind](limits.FIELD, result)
    return result


def _serve(reader: str, memory: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows and macOS have only the cap on time
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    try:
        reply = ["read", import_module(f"{__package__}.{reader}").read(sys.stdin.buffer.read())]
    except InputError as error:
        reply = [type(error).__name__, error.problem]
    except ImportError as error:
        reply = ["ImportError", str(error)]
    sys.stdout.write(json.dumps(reply))


if __name__ == "__main__":
    _serve(sys.argv[1], int(sys.argv[2]))
