import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import httpx
import numpy as np
import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.stand_in import Response, answer, completion, text_in
from firstlang.app.factory import create_app
from firstlang.app.routes import audio
from firstlang.app.settings import Settings, load_settings
from firstlang.models import pretrained
from firstlang.models.errors import UnavailableError
from tests.app.serving import serving, until
from tests.conftest import LLM_KEY, client_for

RECORDING = {"audio": ("a.wav", b"sound")}
CALLS = {"text": "Call it.", "model": "llm"}


@pytest.fixture
def hanging(reader):
    """Every call waits until this event is set."""
    release, respond = threading.Event(), reader.respond
    reader.respond = lambda request: release.wait(60) and respond(request)
    yield release
    release.set()


@pytest.fixture
def _any_file_is_a_voice(monkeypatch, stranger):
    voice = {"ivector": np.array(stranger["ivector"]), "seconds": 20}
    monkeypatch.setattr(audio, "hear", lambda _, sample, *__: replace(sample, **voice))


@pytest.fixture
def pool():
    with ThreadPoolExecutor(16) as threads:
        yield threads


def poster(url):
    return httpx.Client(base_url=url, timeout=30, verify=False).post


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


def metrics(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(s.name.removeprefix("firstlang_llm_"), *s.labels.values()): s.value for x in families for s in x.samples}


@pytest.mark.usefixtures("_any_file_is_a_voice")
@pytest.mark.parametrize("model", ["llm", None])
def test_every_route_calls_where_it_is_named_and_none_otherwise(reader, paired_folder, stranger, model):
    post, text = client_for(paired_folder).post, stranger["text"]
    bodies = {"essay": {"text": text}, "speech": {"transcript": text}, "fusion": {**stranger, "transcript": None}}
    answers = [post(f"/predict/{track}", json={**body, "model": model}).json() for track, body in bodies.items()]
    for track, body in bodies.items():
        answers += post(f"/predict/{track}/batch", json={"items": [body], "model": model}).json()["items"]
    answers.append(post("/predict/person", json={"items": [{"text": text}] * 2, "model": model}).json())
    answers.append(post("/predict/audio", files=RECORDING, data={"text": text, "model": model}).json())
    assert [answer["label"] for answer in answers] == ["Polish"] * 8
    assert [text_in(request) for request in reader.requests] == [text] * 8 * bool(model)
    assert all(("uncalibrated" in codes(answer)) == bool(model) for answer in answers[:2])


def test_it_gives_reasons_and_takes_any_languages(reader, essay_folder):
    evidence = [{"quote": "sauna", "reason": "A loan"}]
    reader.respond = lambda _: completion(answer({"Finnish": 0.8}, evidence=evidence))
    body = {"text": "In sauna.", "model": "llm", "explain": True, "languages": ["Finnish", "Polish"]}
    got = client_for(essay_folder).post("/predict/essay", json=body).json()
    assert got["probabilities"] == pytest.approx({"Finnish": 0.8, "Polish": 0.2})
    assert got["explanation"] == [
        {"input": "text", "start": 3, "end": 8, "text": "sauna", "effect": None, "reason": "A loan"}
    ]


def test_without_one_the_request_is_told_so(client):
    problem = client.post("/predict/essay", json=CALLS).json()
    assert (problem["status"], problem["field"], "FIRSTLANG_LLM_URL" in problem["detail"]) == (422, "model", True)


def test_a_batchs_items_call_together_within_the_concurrency(reader, essay_folder, monkeypatch):
    monkeypatch.setenv("FIRSTLANG_LLM_CONCURRENCY", "3")
    three, respond, started = threading.Barrier(3, timeout=20), reader.respond, []

    def in_threes(request):
        three.wait()
        started.append(len(reader.requests))
        three.wait()
        return respond(request)

    reader.respond = in_threes
    items = [{"id": i, "text": word} for i, word in enumerate(["already", "such", "depends"] * 2)]
    got = client_for(essay_folder).post("/predict/essay/batch", json={"items": [*items, 5], "model": "llm"}).json()
    assert [item.get("label") for item in got["items"]] == [*["German", "Polish", "Spanish"] * 2, None]
    assert started == [3, 3, 3, 6, 6, 6]


@pytest.mark.usefixtures("_any_file_is_a_voice")
@pytest.mark.parametrize("by_default", [False, True])
def test_other_requests_are_answered_while_every_call_hangs(
    reader, paired_folder, stranger, monkeypatch, pool, hanging, by_default
):
    monkeypatch.setenv("FIRSTLANG_MODEL", "llm" * by_default)
    monkeypatch.setenv("FIRSTLANG_LLM_CONCURRENCY", "6")
    calling, local = {"text": "Call it."} if by_default else CALLS, {"text": "Stay here.", "model": "joined"}
    named = {name: value for name, value in calling.items() if name == "model"}

    def requests(post, body, options):
        return [
            partial(post, "/predict/essay", json=body),
            partial(post, "/predict/essay", json={**body, "explain": True}),
            partial(post, "/predict/essay", json={**body, "text": body["text"] + " " * 40_000}),
            partial(post, "/predict/essay/batch", json={"items": [body]}),
            partial(post, "/predict/person", json={"items": [{"text": body["text"]}], **options}),
            partial(post, "/predict/audio", files=RECORDING, data=body),
        ]

    with serving(paired_folder) as url:
        post = poster(url)
        waiting = [pool.submit(request) for request in requests(post, calling, named)]
        until(lambda: len(reader.requests) == 6)
        assert [request().status_code for request in requests(post, local, {"model": "joined"})] == [200] * 6
        assert post("/predict/speech", json={"ivector": stranger["ivector"]}).status_code == 200
        assert post("/predict/audio", files=RECORDING).status_code == 200
        assert (len(reader.requests), any(future.done() for future in waiting)) == (6, False)
        hanging.set()
        assert [future.result().status_code for future in waiting] == [200] * 6


def test_the_queue_is_bounded_and_a_client_that_leaves_frees_its_turn(reader, essay_folder, monkeypatch, pool, hanging):
    monkeypatch.setenv("FIRSTLANG_LLM_CONCURRENCY", "1")
    with serving(essay_folder, max_waiting_slow=1) as url:
        post = partial(poster(url), "/predict/essay")
        with pytest.raises(httpx.ReadTimeout):
            post(json={**CALLS, "text": "Left."}, timeout=0.5)
        first = pool.submit(post, json=CALLS)
        until(lambda: reader.requests and text_in(reader.requests[-1]) == CALLS["text"])
        more = [pool.submit(post, json=CALLS) for _ in range(2)]
        until(lambda: any(future.done() for future in more))
        hanging.set()
        replies = [future.result() for future in (first, *more)]
        assert sorted((x.status_code, x.headers.get("retry-after", "")) for x in replies) == [
            (200, ""),
            (200, ""),
            (503, "10"),
        ]


def test_waiting_for_a_turn_counts_towards_the_time_limit(reader, essay_folder, monkeypatch, pool, hanging):
    monkeypatch.setenv("FIRSTLANG_LLM_CONCURRENCY", "1")
    monkeypatch.setenv("FIRSTLANG_LLM_SECONDS", "0.5")
    client = client_for(essay_folder)
    answers = list(pool.map(lambda _: client.post("/predict/essay", json=CALLS).json(), range(12)))
    assert all(answer["model"] != "llm" and "llm_unavailable" in codes(answer) for answer in answers)
    assert metrics(client)["call_seconds_sum", "failed"] < 6 * 0.5  # each would have had its whole limit otherwise


def test_metrics_count_and_nothing_holds_the_key_or_a_text(reader, essay_folder, capsys, caplog, tmp_path):
    secret = "".join(["confi", "dential"])
    with TestClient(create_app(Settings(bundle=essay_folder))) as client:
        ask = partial(client.post, "/predict/essay", json={**CALLS, "text": secret})
        assert ask().json()["model"] == "llm"
        reader.respond = lambda request: Response(f"{request}".encode(), 500)  # with the key and the text
        said = [ask().text, client.post("/predict/essay", json={**CALLS, "text": secret, "languages": ["{"]}).text]
        said += [client.get(path).text for path in ("/metrics", "/models", "/openapi.json")]
        counts, info = metrics(client), client.get("/models").json()
    assert [counts["calls_total", outcome] for outcome in ("answered", "failed")] == [1, 3]
    assert [counts["tokens_total", kind] for kind in ("input", "output")] == [100, 10]
    assert (counts["fallbacks_total",], counts["call_seconds_count", "failed"]) == (1, 3)
    assert info["language_model"] == {"name": "stand-in", "host": "127.0.0.1", "models": ["llm"], "seconds": 60}
    assert reader.requests[0]["authorization"] == f"Bearer {LLM_KEY}"
    everything = "".join([*said, *capsys.readouterr(), caplog.text])
    assert [word for word in (secret, LLM_KEY, reader.url.removeprefix("http://")) if word in everything] == []
    assert not (tmp_path / "cache").exists()


def test_its_settings_are_known_and_a_missing_extra_stops_start_up(reader, essay_folder, monkeypatch):
    monkeypatch.setenv("FIRSTLANG_BUNDLE", str(essay_folder))
    monkeypatch.setitem(pretrained.EXTRAS, "llm", ("not_installed",))
    with pytest.raises(UnavailableError, match='"llm" extra'):
        create_app(load_settings())
