"""The starter under overload, junk and failures: python -m benchmarks.steadiness [overload] [junk] [failures]"""

import asyncio
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil
import uvloop

from benchmarks.audio import encoded
from benchmarks.data import FIRSTLANG, KUPA, corpus_at, essays_of, print_table
from benchmarks.load import HOST, Server, Tally, closing, head, load, posts, running
from benchmarks.timing import timed
from firstlang.models.audio.decoding import RATE

LIVE = closing([b"GET /health/live HTTP/1.1\r\nHost: localhost\r\n\r\n"])  # on a new connection, as a probe comes
SERVE = [*FIRSTLANG, "serve"]
JSON = {"Content-Type": "application/json"}
JUNK = {
    "a million unknown keys": ("essay", b"{%b}" % b",".join(b'"key%06d":0' % i for i in range(10**6))),
    "a 16 MB batch of {}": ("essay/batch", b'{"items":[%b{}]}' % (b"{}," * 5_300_000)),
}
TURNS, SECONDS = 3, 5
CONNECTIONS = 500
IDLE = 256
JUNK_A_SECOND = 8


async def probed(server: Server, *arguments: Any) -> tuple[float, float, float]:
    """Answers and requests a second under this load, and the slowest /health/live in ms."""
    tally, health = await asyncio.gather(load(server.port, *arguments), load(server.port, LIVE, 1, SECONDS, 10))
    return tally.outcomes[200] / tally.duration, tally.outcomes.total() / tally.duration, 1000 * max(health.seconds)


async def overloaded(server: Server, requests: list[bytes]) -> list[list[Any]]:
    """Each turn measures the best rate afresh, so that a busy spell hits the loads alike."""
    turns = []
    for _ in range(TURNS):
        best = max([(await probed(server, requests, connections, SECONDS))[0] for connections in (16, 100)])
        loads = [await probed(server, requests, CONNECTIONS, SECONDS, times * best) for times in (2, 5)]
        turns.append((best, np.array(loads) / [best, best, 1], server.megabytes()))
    bests, shares, megabytes = map(np.array, zip(*turns, strict=True))
    rows: list[list[Any]] = [["Best rate, requests a second", round(np.median(bests))]]
    for (answered, offered, _), slowest in zip(np.median(shares, axis=0), shares.max(axis=0)[:, 2], strict=True):
        rows.append([f"At {offered:.1f} times that", f"answers {answered:.0%} of it; /health/live {slowest:.0f} ms"])
    return [*rows, ["Memory after each turn, MB", " ".join(f"{value:.0f}" for value in megabytes)]]


async def beside_junk(server: Server, requests: list[bytes]) -> list[list[Any]]:
    junk, turns = [head(len(body), route) + body for route, body in JUNK.values()], []
    for _ in range(TURNS):
        alone = await probed(server, requests, 16, SECONDS)
        idle = [(await asyncio.open_connection(HOST, server.port))[1] for _ in range(IDLE)]
        for writer in idle[::2]:
            writer.write(head(2000))
        beside, refused = await asyncio.gather(
            probed(server, requests, 16, SECONDS), load(server.port, junk, 4, SECONDS, JUNK_A_SECOND)
        )
        for writer in idle:
            writer.close()
        turns.append((beside[0] / alone[0], refused.outcomes[422] / SECONDS, beside[2]))
    share, bodies, _ = np.median(turns, axis=0)
    kept = f"essays keep {share:.0%} of their rate; /health/live {np.max(turns, axis=0)[2]:.0f} ms"
    return [[f"Beside {bodies:.0f} junk bodies a second and {IDLE} idle connections", kept]]


async def beside_slow_work(server: Server, essays: list[str]) -> list[list[Any]]:
    alone = await load(server.port, posts(essays), 2, 5)
    beside, _ = await asyncio.gather(
        load(server.port, posts(essays), 2, 5), load(server.port, posts(essays, explain=True), 12, 5)
    )
    quantiles = [" / ".join(f"{1000 * q:.1f}" for q in np.quantile(t.seconds, [0.5, 0.99])) for t in (alone, beside)]
    return [["Essay ms, median / 99th: alone", quantiles[0]], ["The same beside 12 explain requests", quantiles[1]]]


async def signalled(server: Server, requests: list[bytes], number: int, seconds: float) -> Tally:
    asyncio.get_running_loop().call_later(2, server.process.send_signal, number)
    return await load(server.port, requests, 16, seconds)


def refusals(server: Server) -> list[list[Any]]:
    silence = np.zeros(320 * RATE)
    inputs: dict[str, tuple[str, dict[str, Any]]] = {
        "a text of 15 million characters": ("essay", {"json": {"text": "a" * 15_000_000}}),
        "a batch of 100,000 items": ("essay/batch", {"json": {"items": [{"text": "a"}] * 100_000}}),
        "a body of 100 MB": ("essay", {"json": {"text": "a" * 10**8}}),
        "a recording of 100 MB": ("audio", {"files": {"audio": bytes(10**8)}}),
        "an MP3 of 320 seconds": ("audio", {"files": {"audio": encoded(silence, "mp3", "libmp3lame")}}),
    }
    rows: list[list[Any]] = []
    for name, (route, content) in JUNK.items():
        before = peak_megabytes(server)
        reply = httpx.post(f"{server.url}/predict/{route}", content=content, headers=JSON, timeout=30)
        grown = peak_megabytes(server) - before
        rows.append([f"Refusing {name}", f"{reply.status_code} in {reply.elapsed.total_seconds():.2f} s, {grown} MB"])
    for name, (route, body) in inputs.items():
        reply = httpx.post(f"{server.url}/predict/{route}", timeout=30, **body)
        rows.append([f"Refusing {name}", f"{reply.status_code} in {reply.elapsed.total_seconds():.2f} s"])
    return [*rows, ["Peak memory after those, MB", peak_megabytes(server)]]


def peak_megabytes(server: Server) -> int:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[0]) * 1024 // 10**6


def weights_in_memory(workers: list[psutil.Process]) -> list[list[Any]]:
    """Resident pages count in each process that maps them; proportional ones count once in all."""
    maps = [m for worker in workers for m in worker.memory_maps() if Path(m.path).suffix == ".npy"]
    resident, proportional = (sum(getattr(m, name) for m in maps) / 1e6 for name in ("rss", "pss"))
    return [["Weights that two workers map, MB", resident], ["Memory that those weights take, MB", proportional]]


def replacing_a_dead_worker(server: Server) -> list[list[Any]]:
    before = server.workers()
    before[0].suspend()
    time.sleep(2)
    before[0].kill()
    start = time.perf_counter()
    while not set(server.workers()) - set(before) and time.perf_counter() < start + 150:
        time.sleep(0.05)
    return [["Seconds until a stopped and killed worker's successor starts", time.perf_counter() - start]]


def failed_start() -> list[list[Any]]:
    command, env = [*SERVE, "--workers", "2", "--port", "0"], os.environ | {"FIRSTLANG_PRIORS": '{"Klingon": 1}'}
    status, seconds = timed(lambda: subprocess.call(command, env=env, stderr=subprocess.DEVNULL, timeout=150))
    return [["Two workers with a wrong setting", f"status {status} in {seconds:.1f} s"]]


def silent_hub() -> list[list[Any]]:
    files = {"audio": Path("examples/speech.ogg").read_bytes()}
    with (
        socket.create_server((HOST, 0)) as hub,
        tempfile.TemporaryDirectory() as home,
        running(SERVE, HF_ENDPOINT=f"http://{HOST}:{hub.getsockname()[1]}", HF_HOME=home) as server,
    ):
        replies = [httpx.post(f"{server.url}/predict/audio", files=files, timeout=150) for _ in range(2)]
    outcomes = (f"{reply.status_code} in {reply.elapsed.total_seconds():.1f} s" for reply in replies)
    return [["Two recordings while the hub is silent; the first imports torch", ", ".join(outcomes)]]


def overload(essays: list[str]) -> list[list[Any]]:
    with running(SERVE) as server:
        return uvloop.run(overloaded(server, posts(essays))) + uvloop.run(beside_slow_work(server, essays))


def junk(essays: list[str]) -> list[list[Any]]:
    with running(SERVE) as server:
        return refusals(server) + uvloop.run(beside_junk(server, posts(essays)))


def failures(essays: list[str]) -> list[list[Any]]:
    requests = posts(essays)
    with running([*SERVE, "--workers", "2"]) as server:
        uvloop.run(load(server.port, requests, 64, 5))
        rows = weights_in_memory(server.workers()) + replacing_a_dead_worker(server)
        before = server.workers()
        restart = uvloop.run(signalled(server, requests, signal.SIGHUP, 30))
        rows.append(["Workers replaced under load", len(set(before) - set(server.workers()))])
        stop = uvloop.run(signalled(server, requests, signal.SIGTERM, 8))
    rows += [["Outcomes while restarting", dict(restart.outcomes)], ["Outcomes while stopping", dict(stop.outcomes)]]
    return rows + failed_start() + silent_hub()


def main() -> None:
    essays = essays_of(2000, corpus_at(KUPA).documents)
    for part in (overload, junk, failures):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print_table(f"Steadiness: {part.__name__}", ["What", "Measured"], part(essays))


if __name__ == "__main__":
    main()
