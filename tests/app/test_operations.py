import asyncio
import json
import mimetypes
import re
import shutil

import httpx
import pytest
from fastapi.testclient import TestClient

from firstlang.app.factory import create_app
from firstlang.app.settings import Settings, load_settings, serves_starter
from firstlang.models.bundle.storage import STARTER
from firstlang.models.errors import FirstlangError
from firstlang.models.inference.predictor import Predictor
from tests.conftest import client_for


def asynchronous(bundle, **values):
    app = create_app(Settings(bundle=bundle, log_requests=False, **values))
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")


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


def test_a_body_that_stalls_is_given_up(essay_folder):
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


def test_api_keys_guard_every_post(essay_folder):
    client = client_for(essay_folder, api_keys="one, two")
    guarded = [path for path, methods in client.app.openapi()["paths"].items() if "post" in methods]
    assert {"/predict/person", "/embed/audio", "/read/document"} < set(guarded)
    assert {client.post(path, json={}, headers={"X-API-Key": "on"}).status_code for path in guarded} == {401}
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
        ("FIRSTLANG_ROOT_PATH", "https://school.example/l1", "FIRSTLANG_ROOT_PATH: .*such as /firstlang"),
    ],
)
def test_a_bad_setting_stops_start_up(monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    with pytest.raises(FirstlangError, match=message):
        load_settings()


def test_the_starter_is_known_however_it_is_named(essay_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STARTER, "mounted")
    names = {None: True, "starter": True, "mounted": True, essay_folder: False}
    assert {name: serves_starter(Settings(bundle=name)) for name in names} == names
    shutil.copytree(essay_folder, "starter")
    assert client_for("starter").get("/models").json()["starter"] is False


def test_the_servers_priors_are_the_default(essay_folder):
    client = client_for(essay_folder, priors='{"German": 2, "Polish": 1, "Spanish": 1}')
    assert client.post("/predict/essay", json={"text": "ok"}).json()["probabilities"]["German"] == pytest.approx(0.5)
    assert client.post("/predict/essay", json={"text": "ok", "priors": "uniform"}).json()["probabilities"][
        "German"
    ] == pytest.approx(1 / 3)


@pytest.mark.parametrize("sent", ["", "/tools/l1"], ids=["stripped", "kept"])
def test_everything_works_under_a_root_path(essay_folder, sent):
    client = client_for(essay_folder, root_path="tools/l1/")
    assert client.post(f"{sent}/predict/essay", json={"text": "ok"}).status_code == 200
    assert {client.get(sent + path).status_code for path in ("/", "/page/main.js", "/models", "/health/live")} == {200}
    assert client.get(f"{sent}/openapi.json").json()["servers"] == [{"url": "/tools/l1"}]
    links = re.findall(r"""(?:src=|href=|url: )["']([^"']+)""", client.get(f"{sent}/docs").text)
    assert len(links) == 4
    assert all(link.startswith("/tools/l1/") for link in links)  # so none is on a CDN
    assert {client.get(sent + link.removeprefix("/tools/l1")).status_code for link in links} == {200}
    assert 'route="/predict/essay",status="200"} 1' in client.get(f"{sent}/metrics").text
    assert client.get("/tools/l1", follow_redirects=False).headers["location"].endswith("/tools/l1/")


def test_a_root_path_may_begin_like_a_route(essay_folder):
    client = client_for(essay_folder, root_path="/predict")
    for path in ("/predict/essay", "/predict/predict/essay"):
        assert client.post(path, json={"text": "ok"}).status_code == 200


def test_scripts_have_their_type_whatever_the_system_says(essay_folder):
    mimetypes.add_type("text/plain", ".js")
    assert client_for(essay_folder).get("/page/main.js").headers["content-type"].startswith("text/javascript")
