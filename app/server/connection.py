"""uvicorn's HTTP connection, made to stop without losing a request and to stay cheap under overload."""

import asyncio
from typing import TYPE_CHECKING

from uvicorn.protocols.http.flow_control import HIGH_WATER_LIMIT
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

if TYPE_CHECKING:
    from firstlang.app.server.gate import Gate

GRACE_SECONDS = 1.0
SILENT_SECONDS = 60  # without one request's whole headers


class Connection(HttpToolsProtocol):
    stopping = False  # for the whole worker, so that it covers a connection accepted at the last instant

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.gate: Gate = self.app_state["gate"]
        self.gate.lane.accepting = True
        self._asked = self._refused = False
        self._silence = self.loop.call_later(SILENT_SECONDS, self._close_if_silent)

    def connection_lost(self, exc: Exception | None) -> None:
        self._silence.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if len(data) > HIGH_WATER_LIMIT and self._is_idle():
            self.flow.pause_reading()  # the rest of a refused body must not crowd out other requests
            self.loop.call_later(0.001, self.flow.resume_reading)

    def on_headers_complete(self) -> None:
        reply = self._may_refuse() and self.gate.refusal(self.url, self.headers, self.server_state.default_headers)
        self._asked, self._refused = True, bool(reply)
        if reply:
            return self.transport.write(reply)
        super().on_headers_complete()
        if self.cycle is None:
            return
        if self.stopping:
            self.cycle.keep_alive = False
        if self.url in self.gate.paths and self.scope["method"] == "POST" and not self.expect_100_continue:
            self.cycle.transport = _OneWrite(self.transport)  # type: ignore[assignment]

    def on_body(self, body: bytes) -> None:
        if not self._refused:
            super().on_body(body)

    def on_message_complete(self) -> None:
        if self._is_idle():
            return
        super().on_message_complete()
        if self.url in self.gate.paths:
            self.gate.let_in(self.loop)

    def shutdown(self) -> None:
        """uvicorn closes an idle connection at once, though a request may be on its way down it."""
        Connection.stopping = True
        if self.cycle is not None and not self.cycle.response_started:
            self.cycle.keep_alive = False
        self.loop.call_later(GRACE_SECONDS, super().shutdown)

    def _is_idle(self) -> bool:
        return self.cycle is None or self.cycle.response_complete

    def _may_refuse(self) -> bool:
        stays_open = self.parser.should_keep_alive() and not (self.stopping or self.flow.write_paused)
        return stays_open and self._is_idle() and self.parser.get_method() == b"POST"

    def _close_if_silent(self) -> None:
        """uvicorn only times the silence that follows a reply."""
        if self._asked or not self._is_idle():
            self._asked = False
            self._silence = self.loop.call_later(SILENT_SECONDS, self._close_if_silent)
        else:
            self.transport.close()


class _OneWrite:
    """Holds a reply's head until its body comes, which saves a system call and a second waking of the client."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._write, self.close, self._head = transport.write, transport.close, b""

    def write(self, data: bytes) -> None:
        if self._head:
            self._write(self._head + data)
        else:
            self._head = data
