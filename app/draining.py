"""An HTTP protocol that loses no request when its worker stops.

uvicorn closes an idle connection at once, though a request may be on its way down it.
"""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

GRACE_SECONDS = 1.0


class DrainingProtocol(HttpToolsProtocol):
    stopping = False  # for the whole worker, so that it covers a connection accepted at the last instant

    def shutdown(self) -> None:
        DrainingProtocol.stopping = True
        if self.cycle is not None and not self.cycle.response_started:
            self.cycle.keep_alive = False
        self.loop.call_later(GRACE_SECONDS, super().shutdown)

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        if self.stopping and self.cycle is not None:
            self.cycle.keep_alive = False
