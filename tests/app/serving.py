"""A real server on a thread of this process, which starts far sooner than a process of its own."""

import socket
import threading
import time
from contextlib import contextmanager

import pytest
import uvicorn

from firstlang.app.factory import create_app
from firstlang.app.settings import Settings


def until(condition):
    for _ in range(4500):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it did not happen")


@contextmanager
def serving(bundle, **values):
    """Gives the server's URL, with its root path."""
    settings = Settings(bundle=bundle, log_requests=False, **values)
    server = uvicorn.Server(uvicorn.Config(create_app(settings), log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=server.run, args=([listener],), daemon=True)).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}{settings.root_path}"
        finally:
            server.should_exit = True
            thread.join()
