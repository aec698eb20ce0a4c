"""Bounded queues with a thread each, so that model work stays off the event loop and slow work waits apart."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from starlette.exceptions import HTTPException

Result = TypeVar("Result")


class Lane:
    """`with lane:` holds a place, from before the body is read. Only the event loop enters, so no lock."""

    def __init__(self, name: str, places: int, retry_after: int) -> None:
        self._name, self._places, self._retry_after = name, places, retry_after
        self._taken = 0
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=name)

    def __enter__(self) -> None:
        if self._taken >= self._places:
            detail = f"The {self._name} queue is at its limit of {self._places} requests; try again shortly."
            raise HTTPException(503, detail, {"Retry-After": str(self._retry_after)})
        self._taken += 1

    def __exit__(self, *_: object) -> None:
        self._taken -= 1

    def run(self, work: Callable[..., Result], *arguments: Any) -> "asyncio.Future[Result]":
        return asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)
