"""One JSON object a line, on standard error. No user's text is ever among the fields."""

import asyncio
import json
import sys
import time
from functools import lru_cache
from typing import Any

MOST_HELD = 20  # lines; a pipe keeps a write of up to 4 KB whole among other workers' writes
_held: list[str] = []


def log(event: str, **fields: Any) -> None:
    _held.append(json.dumps({"time": _now(), "event": event, **fields}) + "\n")
    _write()


def log_request(request_id: str, route: str, status: int, seconds: float) -> None:
    """Written with the others of this turn of the event loop. Neither string may need escaping."""
    _held.append(
        f'{{"time": "{_now()}", "event": "request", "request_id": "{request_id}", "route": "{route}", '
        f'"status": {status}, "ms": {seconds * 1000:.2f}}}\n'
    )
    if len(_held) == 1:
        asyncio.get_running_loop().call_soon(_write)
    elif len(_held) >= MOST_HELD:
        _write()


def _write() -> None:
    lines = "".join(_held)
    _held.clear()
    sys.stderr.write(lines)


def _now() -> str:
    second, milliseconds = divmod(time.time_ns() // 1_000_000, 1000)
    return f"{_stamp(second)}.{milliseconds:03}Z"


@lru_cache(maxsize=1)
def _stamp(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(second))
