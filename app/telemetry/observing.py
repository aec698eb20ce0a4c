"""Gives each request an id, a log line and its metrics."""

import random
import re
import time
import traceback
from collections.abc import Collection
from dataclasses import dataclass

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from firstlang.app.http.dispatching import route_path
from firstlang.app.http.problems import PROBLEM_JSON, json_response, problem
from firstlang.app.telemetry.logs import log, log_request
from firstlang.app.telemetry.metrics import Metrics

_REQUEST_ID = re.compile(rb"[\w.-]{1,64}")
_random = random.Random()  # its own, so that a library that seeds the shared one can't make ids repeat


def request_id_of(headers: dict[bytes, bytes]) -> str:
    given = headers.get(b"x-request-id")
    return given.decode() if given and _REQUEST_ID.fullmatch(given) else _random.randbytes(8).hex()


@dataclass(frozen=True)
class Observer:
    metrics: Metrics
    routes: Collection[str]
    log_requests: bool

    def record(self, request_id: str, path: str, status: int, seconds: float) -> None:
        route = path if path in self.routes else "other"  # any other path is a user's text
        self.metrics.count_request(route, status, seconds)
        if self.log_requests:
            log_request(request_id, route, status, seconds)


class Observing:
    """Plain ASGI, which costs a fraction of Starlette's BaseHTTPMiddleware."""

    def __init__(self, app: ASGIApp, observer: Observer) -> None:
        self.app, self.observer = app, observer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        start, status = time.perf_counter(), 0
        path, request_id = route_path(scope), request_id_of(dict(scope["headers"]))

        async def send_counted(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id.encode())]
                # Counted before the reply leaves, so that a scrape that follows it includes it.
                self.observer.record(request_id, path, status, time.perf_counter() - start)
            await send(message)

        try:
            await self.app(scope, receive, send_counted)
        except Exception as error:
            # Without the error's message, which may quote the input.
            trace = traceback.format_tb(error.__traceback__)
            log("error", request_id=request_id, type=type(error).__name__, trace=trace)
            if not status:
                document = problem(500, f"A fault in firstlang; the log has it under the request id {request_id}.")
                await json_response(document, 500, PROBLEM_JSON)(scope, receive, send_counted)
