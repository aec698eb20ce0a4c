"""The starter under overload, restarts and a stop: python -m benchmarks.steadiness"""

import asyncio
import re
import signal
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil
import uvloop
from firstlang.models.audio.decoding import RATE

from benchmarks.audio import encoded
from benchmarks.data import FIRSTLANG, KUPA, corpus_at, essays_of, print_table
from benchmarks.load import Server, Tally, load, posts, running

LIVE = [b"GET /health/live HTTP/1.1\r\nHost: localhost\r\n\r\n"]
SERVE = [*FIRSTLANG, "serve"]
SECONDS = 60
CONNECTIONS = 400


async def overload(server: Server, requests: list[bytes]) -> list[list[Any]]:
    capacity = len((await load(server.port, requests, 16, 5)).seconds) / 5

    async def memory() -> list[float]:
        readings = []
        for _ in range(6):
            await asyncio.sleep(SECONDS / 6 - 0.1)
            readings.append(server.megabytes())
        return readings

    tally, health, megabytes = await asyncio.gather(
        load(server.port, requests, CONNECTIONS, SECONDS, 2 * capacity),
        load(server.port, LIVE, 1, SECONDS, 10),
        memory(),
    )
    return [
        ["Requests a second that it can serve", round(capacity)],
        ["Requests a second offered", round(tally.outcomes.total() / SECONDS)],
        ["Outcomes", dict(tally.outcomes)],
        ["Slowest /health/live, ms", round(1000 * max(health.seconds))],
        ["Memory every ten seconds, MB", " ".join(f"{value:.0f}" for value in megabytes)],
    ]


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
    for name, (route, body) in inputs.items():
        reply = httpx.post(f"{server.url}/predict/{route}", timeout=30, **body)
        rows.append([f"Refusing {name}", f"{reply.status_code} in {reply.elapsed.total_seconds():.2f} s"])
    peak = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[0]
    return [*rows, ["Peak memory after those, MB", int(peak) * 1024 // 10**6]]


def weights_in_memory(workers: list[psutil.Process]) -> list[list[Any]]:
    """Resident pages count in each process that maps them; proportional ones count once in all."""
    maps = [m for worker in workers for m in worker.memory_maps() if Path(m.path).suffix == ".npy"]
    resident, proportional = (sum(getattr(m, name) for m in maps) / 1e6 for name in ("rss", "pss"))
    return [["Weights that two workers map, MB", resident], ["Memory that those weights take, MB", proportional]]


def main() -> None:
    essays = essays_of(2000, corpus_at(KUPA).documents)
    requests = posts(essays)
    with running(SERVE) as server:
        rows = uvloop.run(overload(server, requests)) + uvloop.run(beside_slow_work(server, essays))
        rows += refusals(server)
    with running([*SERVE, "--workers", "2"]) as server:
        uvloop.run(load(server.port, requests, 64, 5))
        before = server.process.children()
        rows += weights_in_memory(before)
        restart = uvloop.run(signalled(server, requests, signal.SIGHUP, 30))
        rows.append(["Workers replaced under load", len(set(before) - set(server.process.children()))])
        rows.append(["Outcomes while restarting", dict(restart.outcomes)])
        rows.append(
            ["Outcomes while stopping", dict(uvloop.run(signalled(server, requests, signal.SIGTERM, 8)).outcomes)]
        )
    print_table("Steadiness", ["What", "Measured"], rows)


if __name__ == "__main__":
    main()
