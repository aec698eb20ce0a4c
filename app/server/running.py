"""Starts one worker, or several under a supervisor."""

import os
import tempfile
from contextlib import ExitStack, suppress

import uvicorn

from firstlang.app.server.connection import Connection
from firstlang.app.server.supervisor import Supervisor
from firstlang.app.settings import Settings, served_predictor
from firstlang.app.telemetry.metrics import SHARED_FOLDER


def run_server(settings: Settings) -> None:
    config = uvicorn.Config(
        "firstlang.app.main:app",
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        http=Connection,
        lifespan="on",
        access_log=False,
        timeout_graceful_shutdown=settings.stop_seconds,
    )
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        if settings.workers == 1:
            return uvicorn.Server(config).run()
        served_predictor(settings)  # one message for a bad bundle or setting, not one from each worker
        if not os.environ.get(SHARED_FOLDER):
            os.environ[SHARED_FOLDER] = stack.enter_context(tempfile.TemporaryDirectory(prefix="firstlang-metrics-"))
        Supervisor(config).run()
