"""A server in a second process, and HTTP load on it over loopback."""

import asyncio
import json
import os
import re
import socket
import subprocess
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import httpx
import psutil

HOST = "127.0.0.1"
START_SECONDS = 180
ANSWER_SECONDS = 60
CONNECT_SECONDS = 0.001  # for each connection, before a timetable starts
_LENGTH = re.compile(rb"content-length: (\d+)")


@dataclass(frozen=True)
class Server:
    process: psutil.Popen
    port: int
    start_seconds: float

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    def megabytes(self) -> float:
        return self.process.memory_info().rss / 1e6

    def workers(self) -> list[psutil.Process]:
        found = []
        for child in self.process.children():
            with suppress(psutil.NoSuchProcess):
                found += [child] * ("spawn_main" in " ".join(child.cmdline()))
        return found


@contextmanager
def running(
    command: Sequence[str], log: object = subprocess.DEVNULL, cwd: object = None, **env: str
) -> Iterator[Server]:
    """`command` gets --port."""
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        port = probe.getsockname()[1]
    start = time.perf_counter()
    process = psutil.Popen([*command, "--port", str(port)], env=os.environ | env, stdout=log, stderr=log, cwd=cwd)
    try:
        while True:
            if process.poll() is not None or time.perf_counter() - start > START_SECONDS:
                raise RuntimeError(f"the server did not start: {command}")
            with suppress(OSError), socket.create_connection((HOST, port)):
                httpx.get(f"http://{HOST}:{port}/health/ready", timeout=START_SECONDS, verify=False)
                break
            time.sleep(0.02)
        yield Server(process, port, time.perf_counter() - start)
    finally:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
        process.wait(60)


@dataclass
class Tally:
    outcomes: Counter[int | str] = field(default_factory=Counter)  # statuses, "refused", "reset" and "lost"
    seconds: list[float] = field(default_factory=list)  # of each 200
    duration: float = 0


def head(length: int, route: str = "essay") -> bytes:
    lines = f"POST /predict/{route} HTTP/1.1", "Host: localhost", "Content-Type: application/json"
    return "\r\n".join([*lines, f"Content-Length: {length}", "", ""]).encode()


def posts(texts: Sequence[str], **options: object) -> list[bytes]:
    bodies = [json.dumps({"text": text, **options}).encode() for text in texts]
    return [head(len(body)) + body for body in bodies]


def closing(requests: Sequence[bytes]) -> list[bytes]:
    """The same requests, each on a new connection."""
    return [request.replace(b"\r\n", b"\r\nConnection: close\r\n", 1) for request in requests]


async def load(port: int, requests: Sequence[bytes], connections: int, seconds: float, rate: float = 0) -> Tally:
    """A connection has one request out at a time. With a `rate`, free ones send that many a second between them."""
    run = _Run(port, requests, connections, seconds, rate)
    for _ in range(connections):
        run.connect()
    while run.clients:
        await asyncio.sleep(0.002 if rate else 0.01)
        run.send_what_is_due()
    run.tally.duration = time.perf_counter() - run.start
    return run.tally


class _Run:
    """Callbacks and no coroutine for each request, since the load shares its cores with the server."""

    def __init__(self, port: int, requests: Sequence[bytes], connections: int, seconds: float, rate: float) -> None:
        self.port, self.requests, self.rate, self.tally = port, requests, rate, Tally()
        self.start = time.perf_counter() + (connections * CONNECT_SECONDS if rate else 0)
        self.end = self.start + seconds
        self.sent = 0
        self.clients: set[_Client] = set()
        self.free: deque[_Client] = deque()

    def connect(self) -> None:
        async def opening() -> None:
            try:
                await asyncio.get_running_loop().create_connection(lambda: client, HOST, self.port)
            except OSError:
                self.tally.outcomes["refused"] += 1
                self.clients.remove(client)

        if time.perf_counter() < self.end:
            self.clients.add(client := _Client(self))
            client.opening = asyncio.create_task(opening())

    def send_what_is_due(self) -> None:
        now = time.perf_counter()
        while self.free and (now > self.end or not self.rate or self.sent <= (now - self.start) * self.rate):
            client = self.free.popleft()
            if now > self.end or client.transport.is_closing():
                client.transport.close()
            else:
                client.asked = now
                client.transport.write(self.requests[self.sent % len(self.requests)])
                self.sent += 1
        if now > self.end + ANSWER_SECONDS:
            raise TimeoutError(f"{len(self.clients)} connections got no answer")


class _Client(asyncio.Protocol):
    opening: asyncio.Task
    transport: asyncio.Transport

    def __init__(self, run: _Run) -> None:
        self.run, self.reply, self.asked, self.fresh = run, b"", 0.0, True

    def connection_made(self, transport: Any) -> None:
        self.transport = transport
        self._set_free()

    def data_received(self, data: bytes) -> None:
        header, whole, body = (reply := self.reply + data).partition(b"\r\n\r\n")
        if not whole or len(body) < int(_LENGTH.findall(header)[0]):
            self.reply = reply
            return
        self.run.tally.outcomes[status := int(header[9:12])] += 1
        if status == 200:
            self.run.tally.seconds.append(time.perf_counter() - self.asked)
        self.reply, self.asked, self.fresh = b"", 0.0, False
        if b"connection: close" in header:
            self.transport.close()
        else:
            self._set_free()

    def connection_lost(self, error: Exception | None) -> None:
        if self.asked:  # the kernel resets a connection that is still in its queue when the last listener closes
            self.run.tally.outcomes["reset" if self.fresh and error else "lost"] += 1
        self.run.connect()
        self.run.clients.remove(self)

    def _set_free(self) -> None:
        self.run.free.append(self)
        if not self.run.rate:
            self.run.send_what_is_due()
