"""Refuses a single prediction from its headers alone, when its queue is full.

The application gives the same 503, but at several times the cost, and under overload most replies are this one.
"""

import asyncio
from collections.abc import Iterable

from firstlang.app.http.problems import problem_response
from firstlang.app.http.queues import QuickLane
from firstlang.app.telemetry.observing import Observer, request_id_of


class Gate:
    def __init__(self, lane: QuickLane, paths: Iterable[str], prefix: str, observer: Observer) -> None:
        self.lane, self._observer = lane, observer
        self.paths = {f"{start}{path}".encode(): path for path in paths for start in ("", prefix)}
        self._arriving = 0  # whole requests that take their places at the loop's next turn
        self._reply = problem_response(lane.refusal())
        self._own: object = None
        self._head = b""

    def let_in(self, loop: asyncio.AbstractEventLoop) -> None:
        if not self._arriving:
            loop.call_soon(setattr, self, "_arriving", 0)
        self._arriving += 1

    def refusal(self, url: bytes, headers: list[tuple[bytes, bytes]], own: list[tuple[bytes, bytes]]) -> bytes | None:
        """The whole reply, with the server's `own` headers; or None if the application must see the request."""
        if self._arriving < self.lane.free or url not in self.paths:
            return None
        named = dict(headers)
        if b"origin" in named or b"expect" in named:  # CORS and 100 Continue need more than this reply
            return None
        request_id = request_id_of(named)
        self._observer.record(request_id, self.paths[url], 503, 0)
        if own is not self._own:  # the date, once a second
            lines = b"".join(b"%b: %b\r\n" % header for header in (*own, *self._reply.raw_headers))
            self._own, self._head = own, b"HTTP/1.1 503 Service Unavailable\r\n" + lines
        return b"%bx-request-id: %b\r\n\r\n%b" % (self._head, request_id.encode(), bytes(self._reply.body))
