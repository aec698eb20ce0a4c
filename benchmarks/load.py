"""A server in a second process, and HTTP load on it over loopback."""

import asyncio
import json
import os
import re
import socket
import subprocess
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import httpx
import psutil

HOST = "127.0.0.1"
START_SECONDS = 180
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


def posts(texts: Sequence[str], **options: object) -> list[bytes]:
    head = "POST /predict/essay HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length:"
    bodies = [json.dumps({"text": text, **options}) for text in texts]
    return [f"{head} {len(body)}\r\n\r\n{body}".encode() for body in bodies]


async def load(port: int, requests: Sequence[bytes], connections: int, seconds: float, rate: float = 0) -> Tally:
    """Each connection waits for its answer. With a `rate`, they also share a timetable of requests a second."""
    tally, start = Tally(), time.perf_counter()

    async def client(number: int) -> None:
        writer = None
        while (now := time.perf_counter()) < start + seconds:
            if rate:
                await asyncio.sleep(start + number / rate - now)
            try:
                if fresh := writer is None:
                    reader, writer = await asyncio.open_connection(HOST, port)
            except OSError:
                tally.outcomes["refused"] += 1
                return
            sent = time.perf_counter()
            try:
                writer.write(requests[number % len(requests)])
                head = await reader.readuntil(b"\r\n\r\n")
                await reader.readexactly(int(_LENGTH.findall(head)[0]))
            except (OSError, asyncio.IncompleteReadError) as error:
                # The kernel resets a connection that is still in its queue when the last listener closes.
                tally.outcomes["reset" if fresh and isinstance(error, OSError) else "lost"] += 1
                head = b"connection: close"
            else:
                tally.outcomes[status := int(head[9:12])] += 1
                tally.seconds += [time.perf_counter() - sent] * (status == 200)
            if b"connection: close" in head:
                writer.close()
                writer = None
            number += connections
        if writer:
            writer.close()

    await asyncio.gather(*map(client, range(connections)))
    return tally
