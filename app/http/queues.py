"""Bounded queues, so that each kind of work waits apart. A request has a place from when its body is whole
until it is answered or its client leaves. Only the event loop changes their counts, so there is no lock."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from fastapi import Request
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

Result = TypeVar("Result")
ROUND_SECONDS = 0.01
ACCEPT_SECONDS = 0.03  # at most, between two rounds
WATCH_AFTER_SECONDS = 0.25


@dataclass(slots=True)
class _Place:
    request: Request
    work: Callable[[], Any] | None
    answer: asyncio.Future
    since: float
    watcher: asyncio.Task | None = None

    def watch(self) -> None:
        self.watcher = self.watcher or asyncio.create_task(self._until_the_client_leaves())

    async def _until_the_client_leaves(self) -> None:
        while (await self.request.receive())["type"] != "http.disconnect":
            pass
        self.settle(None, ClientDisconnect())

    def attempt(self) -> tuple[Any, Exception | None]:
        work = self.work
        try:
            return work() if work and not self.answer.done() else None, None
        except Exception as error:
            return None, error

    def settle(self, result: Any, error: Exception | None) -> None:
        if self.answer.done():
            return
        if error:
            self.answer.set_exception(error)
        else:
            self.answer.set_result(result)


class Lane:
    """Work on threads of its own, off the event loop."""

    def __init__(self, name: str, places: int, retry_after: int, threads: int = 1) -> None:
        self.free = places
        self._detail = f"The {name} queue is at its limit of {places} requests; try again shortly."
        self._retry_after = retry_after
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix=name)

    def refusal(self) -> HTTPException:
        return HTTPException(503, self._detail, {"Retry-After": str(self._retry_after)})

    def refuse_if_full(self) -> None:
        if self.free <= 0:
            raise self.refusal()

    async def run(self, request: Request, work: Callable[[], Result]) -> Result:
        """For a request whose body has been read. Raises ClientDisconnect if its client leaves."""
        self.refuse_if_full()
        place = _Place(request, work, asyncio.get_running_loop().create_future(), time.perf_counter())
        self.free -= 1
        try:
            self._enqueue(place)
            return await place.answer
        finally:
            self.free += 1
            if place.watcher:
                place.watcher.cancel()
            place.work = None  # it holds the body, and the queue may keep the place for long

    def _enqueue(self, place: _Place) -> None:
        place.watch()
        loop = place.answer.get_loop()
        self._threads.submit(lambda: loop.call_soon_threadsafe(place.settle, *place.attempt()))


class QuickLane(Lane):
    """Work of about a millisecond, done in rounds on the event loop itself, which reads and writes between them.
    A thread would trade the GIL with the loop many times an essay, and lose half its speed under load."""

    def __init__(self, name: str, places: int, retry_after: int) -> None:
        super().__init__(name, places, retry_after)
        self.accepting = False  # a server sets it at each new connection
        self._waiting: dict[asyncio.AbstractEventLoop, deque[_Place]] = {}  # a test client has a loop a request

    def _enqueue(self, place: _Place) -> None:
        loop = place.answer.get_loop()
        if loop not in self._waiting:
            self._waiting[loop] = deque()
            loop.call_soon(self._round, loop)
        self._waiting[loop].append(place)

    def _round(self, loop: asyncio.AbstractEventLoop, put_off: float | None = None) -> None:
        start, waiting = time.perf_counter(), self._waiting[loop]
        # uvloop accepts one connection a turn, so a health probe could wait a round for each one ahead of it.
        if self.accepting and start < (put_off := put_off or start) + ACCEPT_SECONDS:
            self.accepting = False
            loop.call_soon(self._round, loop, put_off)
            return
        while waiting and time.perf_counter() < start + ROUND_SECONDS:
            place = waiting.popleft()
            place.settle(*place.attempt())
        if not waiting:
            del self._waiting[loop]
            return
        if start > waiting[0].since + WATCH_AFTER_SECONDS:  # for a shorter wait, watching costs more than it saves
            for place in waiting:
                if place.work:
                    place.watch()
        loop.call_soon(self._round, loop)
