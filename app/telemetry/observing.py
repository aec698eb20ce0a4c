"""Gives each request an id, a log line and its metrics."""

import re
import secrets
import time
import traceback
from collections.abc import Collection

from firstlang.app.http.problems import PROBLEM_JSON, json_response, problem
from firstlang.app.telemetry.logs import log
from firstlang.app.telemetry.metrics import Metrics
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_REQUEST_ID = re.compile(rb"[\w.-]{1,64}")


class Observing:
    """Plain ASGI, which costs a fraction of Starlette's BaseHTTPMiddleware."""

    def __init__(self, app: ASGIApp, metrics: Metrics, routes: Collection[str], log_requests: bool) -> None:
        self.app, self.metrics, self.routes, self.log_requests = app, metrics, routes, log_requests

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        start, status = time.perf_counter(), 0
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        route = path if path in self.routes else "other"  # any other path is a user's text
        given = next((value for name, value in scope["headers"] if name == b"x-request-id"), b"")
        request_id = given.decode() if _REQUEST_ID.fullmatch(given) else secrets.token_hex(8)

        async def send_counted(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, seconds = message["status"], time.perf_counter() - start
                message["headers"] = [*message["headers"], (b"x-request-id", request_id.encode())]
                # Counted before the reply leaves, so that a scrape that follows it includes it.
                self.metrics.count_request(route, status, seconds)
                if self.log_requests:
                    log(
                        "request",
                        request_id=request_id,
                        route=route,
                        status=status,
                        ms=round(seconds * 1000, 2),
                    )
            await send(message)

        try:
            await self.app(scope, receive, send_counted)
        except Exception as error:
            # Without the error's message, which may quote the input.
            log(
                "error",
                request_id=request_id,
                type=type(error).__name__,
                trace=traceback.format_tb(error.__traceback__),
            )
            if not status:
                document = problem(500, f"A fault in firstlang; the log has it under the request id {request_id}.")
                await json_response(document, 500, PROBLEM_JSON)(scope, receive, send_counted)
