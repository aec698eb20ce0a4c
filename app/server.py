"""uvicorn, run so that stopping or replacing a worker loses no request."""

from contextlib import suppress

import uvicorn
from firstlang.app.settings import Settings
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.supervisors import Multiprocess

GRACE_SECONDS = 1.0
START_SECONDS = 120  # the first start compiles


def run_server(settings: Settings) -> None:
    config = uvicorn.Config(
        "firstlang.app.main:app",
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        http=Draining,
        access_log=False,
        timeout_graceful_shutdown=settings.stop_seconds,
        timeout_worker_healthcheck=START_SECONDS,
    )
    with suppress(KeyboardInterrupt):
        if settings.workers > 1:
            Supervisor(config, [config.bind_socket()]).run()
        else:
            uvicorn.Server(config).run()


class Draining(HttpToolsProtocol):
    """uvicorn closes an idle connection at once, though a request may be on its way down it."""

    stopping = False  # for the whole worker, so that it covers a connection accepted at the last instant

    def shutdown(self) -> None:
        Draining.stopping = True
        if self.cycle is not None and not self.cycle.response_started:
            self.cycle.keep_alive = False
        self.loop.call_later(GRACE_SECONDS, super().shutdown)

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        if self.stopping and self.cycle is not None:
            self.cycle.keep_alive = False


class Supervisor(Multiprocess):
    """uvicorn's keeps listening while its workers stop, so new connections would wait and then be reset."""

    def terminate_all(self) -> None:
        for socket in self.sockets:
            socket.close()
        super().terminate_all()
