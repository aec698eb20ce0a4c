import asyncio
import json
import signal
import threading

import httpx
import pytest
from fastapi.testclient import TestClient
from firstlang.app.factory import create_app
from firstlang.app.settings import Settings, load_settings
from firstlang.models.errors import FirstlangError
from firstlang.models.inference.predictor import Predictor
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.data import FIRSTLANG
from benchmarks.load import load, posts, running
from tests.conftest import client_for

GUARDED = ["/predict/essay", "/predict/speech/batch", "/predict/fusion", "/predict/audio", "/embed/audio"]


def metric(text, name):
    return sum(s.value for family in text_string_to_metric_families(text) for s in family.samples if s.name == name)


def asynchronous(bundle, **values):
    app = create_app(Settings(bundle=bundle, log_requests=False, **values))
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")


@pytest.mark.parametrize(("explain", "essay_status"), [(False, 503), (True, 200)])
def test_a_full_queue_gives_503_and_slow_work_starves_nothing(essay_folder, monkeypatch, explain, essay_status):
    gate, predict = threading.Event(), Predictor.predict
    monkeypatch.setattr(Predictor, "predict", lambda p, s, o: (s.text == "free" or gate.wait(30)) and predict(p, s, o))

    async def scenario():
        client = asynchronous(essay_folder, max_waiting=20, max_waiting_slow=20)
        body = {"text": "long essay " * 50, "explain": explain}
        sent = [asyncio.create_task(client.post("/predict/essay", json=body)) for _ in range(21)]
        (refused,), waiting = await asyncio.wait(sent, return_when=asyncio.FIRST_COMPLETED)
        assert (refused.result().status_code, "retry-after" in refused.result().headers) == (503, True)
        assert (await client.get("/health/live")).status_code == 200
        assert (await client.post("/predict/essay", json={"text": "free"})).status_code == essay_status
        gate.set()
        assert [reply.status_code for reply in await asyncio.gather(*waiting)] == [200] * 20
        assert (await client.post("/predict/essay", json=body)).status_code == 200

    asyncio.run(scenario())


@pytest.mark.parametrize(
    ("route", "content_type", "most"),
    [("essay", "application/json", 17), ("audio", "multipart/form-data; boundary=x", 28)],
)
def test_an_endless_body_is_refused_as_it_arrives(essay_folder, route, content_type, most):
    megabytes = 0

    async def endless():
        nonlocal megabytes
        yield b'--x\r\nContent-Disposition: form-data; name="audio"; filename="a.wav"\r\n\r\n'
        while (megabytes := megabytes + 1) < 100:
            yield b" " * 10**6

    reply = asyncio.run(
        asynchronous(essay_folder).post(f"/predict/{route}", content=endless(), headers={"Content-Type": content_type})
    )
    assert (reply.status_code, megabytes <= most) == (413, True)


def test_a_body_that_stalls_gives_its_place_up(essay_folder):
    async def stalled():
        yield b"{"
        await asyncio.sleep(60)

    client = asynchronous(essay_folder, upload_seconds=0.05)
    assert (
        asyncio.run(
            client.post("/predict/essay", content=stalled(), headers={"Content-Type": "application/json"})
        ).status_code
        == 408
    )


def test_api_keys_guard_every_prediction_and_embedding(essay_folder):
    client = client_for(essay_folder, api_keys="one, two")
    assert {client.post(path, json={}, headers={"X-API-Key": "on"}).status_code for path in GUARDED} == {401}
    assert client.post("/predict/essay", json={"text": "a"}).headers["www-authenticate"] == "Bearer"
    for headers in ({"X-API-Key": "one"}, {"Authorization": "Bearer two"}):
        assert client.post("/predict/essay", json={"text": "a"}, headers=headers).status_code == 200
    assert client.get("/health/ready").status_code == 200


def test_cors_is_off_unless_set(essay_folder, client):
    origin = {"Origin": "https://school.example"}
    assert "access-control-allow-origin" not in client.get("/models", headers=origin).headers
    allowing = client_for(essay_folder, cors_origins=origin["Origin"])
    assert allowing.get("/models", headers=origin).headers["access-control-allow-origin"] == origin["Origin"]


def test_logs_have_a_request_id_and_no_text(essay_folder, capsys, monkeypatch):
    client = TestClient(create_app(Settings(bundle=essay_folder)))
    secret = "".join(["pri", "vate"])
    assert (
        client.post("/predict/essay", json={"text": secret}, headers={"X-Request-ID": "r-1"}).headers["x-request-id"]
        == "r-1"
    )
    client.get(f"/{secret}", headers={"X-Request-ID": f"{secret} words"})
    monkeypatch.setattr(Predictor, "predict", lambda _, sample, __: int(sample.text))
    assert client.post("/predict/essay", json={"text": secret}).json()["status"] == 500
    logged = capsys.readouterr().err
    first, *rest = map(json.loads, logged.splitlines())
    assert (first["request_id"], first["route"], first["status"]) == ("r-1", "/predict/essay", 200)
    assert [line["event"] for line in rest] == ["request", "error", "request"]
    assert secret not in logged


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("FIRSTLANG_BUNDEL", "x", "did you mean FIRSTLANG_BUNDLE"),
        ("FIRSTLANG_WORKERS", "0", "FIRSTLANG_WORKERS: .*greater than 0"),
        ("FIRSTLANG_API_KEYS", " , ", "lists nothing"),
        ("FIRSTLANG_PRIORS", "{oops", "FIRSTLANG_PRIORS"),
    ],
)
def test_a_bad_setting_stops_start_up(monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    with pytest.raises(FirstlangError, match=message):
        load_settings()


def test_the_servers_priors_are_the_default(essay_folder):
    client = client_for(essay_folder, priors='{"German": 2, "Polish": 1, "Spanish": 1}')
    assert client.post("/predict/essay", json={"text": "ok"}).json()["probabilities"]["German"] == pytest.approx(0.5)
    assert client.post("/predict/essay", json={"text": "ok", "priors": "uniform"}).json()["probabilities"][
        "German"
    ] == pytest.approx(1 / 3)


def test_two_workers_share_metrics_and_lose_nothing_in_a_restart_or_a_stop(essay_folder, stranger):
    with running([*FIRSTLANG, "serve", "--bundle", str(essay_folder), "--workers", "2"]) as server:
        for _ in range(10):
            httpx.post(f"{server.url}/predict/essay", json={"text": "ok"})
        for scrape in (httpx.get(f"{server.url}/metrics").text for _ in range(6)):
            names = ("predictions_total", "warnings_total", "confidence_count", "input_characters_count", "bundle_info")
            assert [metric(scrape, f"firstlang_{name}") for name in names] == [10, 10, 10, 10, 1]

        async def under_load(action):
            loading = asyncio.create_task(load(server.port, posts([stranger["text"]]), 4, 2, rate=200))
            await asyncio.sleep(0.2)
            action()
            return (await loading).outcomes

        workers = [child for child in server.process.children() if "spawn_main" in " ".join(child.cmdline())]
        outcomes = asyncio.run(under_load(lambda: server.process.send_signal(signal.SIGHUP)))
        for _ in range(60):
            if not any(worker.is_running() for worker in workers):
                break
            outcomes += asyncio.run(under_load(lambda: None))
        assert [worker.is_running() for worker in workers] == [False, False]
        assert set(outcomes) == {200}
        outcomes = asyncio.run(under_load(server.process.terminate))
        assert (outcomes[200] > 0, outcomes["lost"]) == (True, 0)
