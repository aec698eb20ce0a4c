"""Queues and connections, on a real server in this process, with predictions that can be held up."""

import asyncio
import json
import socket
import threading
import time
from contextlib import asynccontextmanager

import pytest
import uvicorn
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.load import HOST, head, posts
from firstlang.app.factory import create_app
from firstlang.app.http import queues
from firstlang.app.http.census import Census
from firstlang.app.server import connection
from firstlang.app.settings import Settings
from firstlang.models.inference.predictor import Predictor

LIVE = b"GET /health/live HTTP/1.1\r\nHost: localhost\r\n\r\n"
(ESSAY,), (HELD,), (HELD_LONG,) = posts(["free"]), posts(["held"], explain=True), posts(["held" + " " * 33_000])


class Client:
    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer

    async def reply(self):
        lines = (await self.reader.readuntil(b"\r\n\r\n")).decode().splitlines()
        self.headers = dict(line.split(": ", 1) for line in lines[1:-1])
        self.body = json.loads(await self.reader.readexactly(int(self.headers["content-length"])))
        return int(lines[0].split()[1])

    async def ask(self, request):
        self.writer.write(request)
        return await self.reply()


@pytest.fixture
def serve(essay_folder, monkeypatch):
    """Runs a scenario, which gets a function that opens a connection and sends something down it."""

    @asynccontextmanager
    async def serving(settings):
        app = create_app(Settings(bundle=essay_folder, log_requests=False, **settings))
        server = uvicorn.Server(uvicorn.Config(app, http=connection.Connection, log_config=None, access_log=False))
        listener, clients = socket.create_server((HOST, 0), backlog=256), []
        task = asyncio.create_task(server.serve([listener]))

        async def connect(request=b""):
            clients.append(client := Client(*await asyncio.open_connection(*listener.getsockname())))
            client.writer.write(request)
            return client

        try:
            async with asyncio.timeout(30):
                yield connect
        finally:
            for client in clients:
                client.writer.close()
            server.should_exit = True
            await task

    async def run(scenario, settings):
        async with serving(settings) as connect:
            await scenario(connect)

    monkeypatch.setattr(connection.Connection, "stopping", False)
    return lambda scenario, **settings: asyncio.run(run(scenario, settings))


@pytest.fixture
def held(monkeypatch):
    """An event that texts starting with "held" wait for. Its `texts` are those whose prediction began."""
    gate, predict = threading.Event(), Predictor.predict
    gate.texts = []

    def waiting(predictor, sample, options):
        gate.texts.append(sample.text[:4])
        if sample.text.startswith("held"):
            gate.wait(30)
        time.sleep(0.02 * sample.text.startswith("slow"))
        return predict(predictor, sample, options)

    monkeypatch.setattr(Predictor, "predict", waiting)
    yield gate
    gate.set()


async def settled(connect):
    """Returns when the server has seen all that was sent before."""
    probe = await connect()
    assert [await probe.ask(LIVE) for _ in range(8)] == [200] * 8


@pytest.mark.parametrize("slow", [HELD, HELD_LONG], ids=["explain", "long"])
def test_a_full_queue_gives_503_and_slow_work_starves_nothing(serve, held, slow):
    async def scenario(connect):
        waiting = [await connect(slow) for _ in range(20)]
        await settled(connect)
        late = await connect()
        assert (await late.ask(slow), "retry-after" in late.headers) == (503, True)
        assert await late.ask(ESSAY) == 200
        held.set()
        assert [await client.reply() for client in waiting] == [200] * 20
        assert await late.ask(slow) == 200

    serve(scenario, max_waiting=20, max_waiting_slow=20)


def test_the_gate_refuses_as_the_application_does_and_keeps_the_connection(serve):
    async def scenario(connect):
        clients = [await connect() for _ in range(6)]
        assert [await client.ask(LIVE) for client in clients] == [200] * 6
        for client in clients[:5]:
            client.writer.write(ESSAY.replace(b"Host", b"X-Request-ID: mine\r\nHost"))
        clients[5].writer.write(ESSAY.replace(b"Host", b"X-Request-ID: mine\r\nOrigin: x\r\nHost"))  # passes the gate
        assert [await client.reply() for client in clients] == [200, 200, 503, 503, 503, 503]
        gate, application = ({**client.headers, **client.body, "date": ""} for client in clients[4:])
        assert (gate, gate["x-request-id"], gate["retry-after"]) == (application, "mine", "1")
        assert [await client.ask(ESSAY) for client in clients] == [200] * 6

    serve(scenario, max_waiting=2)


def test_clients_that_leave_free_their_places_and_their_work_is_not_done(serve, held):
    async def scenario(connect):
        first, *leaving = [await connect(HELD) for _ in range(4)]
        await settled(connect)
        for client in leaving:
            client.writer.close()
        await settled(connect)
        live = [await connect(*posts(["live"], explain=True)) for _ in range(3)]
        await settled(connect)
        held.set()
        assert [await client.reply() for client in (first, *live)] == [200] * 4
        assert held.texts == ["held", "live", "live", "live"]

    serve(scenario, max_waiting_slow=4)


def test_essays_whose_clients_left_are_dropped_too(serve, held, monkeypatch):
    async def scenario(connect):
        for client in [await connect() for _ in range(40)]:
            client.writer.write(*posts(["slow"]))
            client.writer.close()
        await settled(connect)
        assert await (await connect()).ask(ESSAY) == 200
        assert len(held.texts) < 10

    monkeypatch.setattr(queues, "WATCH_AFTER_SECONDS", 0)
    serve(scenario)


def test_a_batch_stops_when_its_client_leaves(serve, held):
    async def scenario(connect):
        body = json.dumps({"items": [{"text": "held"}, {"text": "more"}]}).encode()
        leaving = await connect(head(len(body), "essay/batch") + body)
        while not held.texts:
            await asyncio.sleep(0.01)
        leaving.writer.close()
        await settled(connect)
        held.set()
        assert await (await connect()).ask(head(13, "essay/batch") + b'{"items": []}') == 200
        assert held.texts == ["held"]

    serve(scenario)


def test_connections_that_send_only_headers_hold_no_place(serve):
    async def scenario(connect):
        for route in ("essay", "essay/batch") * 8:
            await connect(head(10**7, route))
        await settled(connect)
        client = await connect()
        assert await client.ask(ESSAY) == 200
        assert await client.ask(head(13, "essay/batch") + b'{"items": []}') == 200

    serve(scenario, max_waiting=2, max_waiting_slow=2)


def test_a_connection_that_asks_nothing_is_closed_and_one_that_waits_is_not(serve, held, monkeypatch):
    async def scenario(connect):
        waiting = await connect(HELD)
        await settled(connect)
        for sent in (b"", b"POST /predict/essay HTTP/1.1\r\nHo"):
            assert await (await connect(sent)).reader.read() == b""
        held.set()
        assert await waiting.reply() == 200

    monkeypatch.setattr(connection, "SILENT_SECONDS", 0.3)
    serve(scenario)


def test_bodies_that_stall_take_bounded_memory_and_stop_no_essay(serve):
    async def scenario(connect):
        stalled = await connect(head(10**6) + b" " * 900_000)
        await settled(connect)
        client, large = await connect(), head(600_013) + b'{"text": "a"}' + b" " * 600_000
        assert (await client.ask(large), await client.ask(ESSAY)) == (503, 200)
        stalled.writer.close()
        await settled(connect)
        assert [await client.ask(large) for _ in range(3)] == [200] * 3

    serve(scenario, max_waiting_slow=1, max_body_bytes=10**6, max_audio_bytes=1)


@pytest.mark.parametrize(
    ("route", "start", "piece"),
    [("essay", b"{", b'"key":0,'), ("essay/batch", b'{"items":[', b"{},"), ("speech", b'{"ivector":[', b"0.5,")],
)
def test_junk_is_refused_from_its_start(serve, route, start, piece):
    async def scenario(connect):
        client = await connect(head(15_000_000, route) + start + piece * 50_000)
        assert (await client.reply(), "far more values" in client.body["detail"]) == (422, True)

    serve(scenario)


def test_the_fullest_batch_is_no_junk(client, stranger):
    labels = client.get("/models").json()["labels"]
    item = {**stranger, "text": stranger["text"] + ' "{[,\\' * 200, "languages": labels, "id": "a"}
    items = [{**item, "priors": dict.fromkeys(labels, 1)}] * 256
    assert all(
        "label" in answer for answer in client.post("/predict/fusion/batch", json={"items": items}).json()["items"]
    )


@pytest.mark.parametrize(("field", "value"), [("priors", dict.fromkeys(range(5000), "")), ("languages", ["a"] * 5000)])
def test_thousands_of_labels_are_refused_unread(client, field, value):
    assert "over 1,000 entries" in client.post("/predict/essay", json={"text": "a", field: value}).json()["detail"]


TEXTS = st.text('\\"{[,:aé\u0122\u2222')
DOCUMENTS = st.recursive(
    TEXTS | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner), max_leaves=15
)


def counts(value):
    if isinstance(value, str | int):
        return int(isinstance(value, str)), 0
    inner = [counts(item) for item in ([*value, *value.values()] if isinstance(value, dict) else value)]
    return 1 + sum(parts for parts, _ in inner), max(len(value) - 1, 0) + sum(commas for _, commas in inner)


@given(DOCUMENTS, st.integers(1, 9), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_the_census_counts_what_a_parser_finds_however_the_body_is_cut(document, size, encoding):
    body = json.dumps(document, ensure_ascii=False).encode(encoding)
    census = Census(body[:4])
    assert all(census.within(body[i : i + size], *counts(document)) for i in range(0, len(body), size))
    assert (census.parts, census.commas) == counts(document)
