import json
import re
import unicodedata
from dataclasses import replace

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from firstlang.app.openapi import ESSAY
from firstlang.models.bundle.contents import Recall
from firstlang.models.bundle.storage import save_bundle
from tests.conftest import ROOT, client_for
from tests.invented import DIMENSION

JSON = {"Content-Type": "application/json"}
SECRET = "my private essay"
ONES = ",".join(["1"] * (DIMENSION - 1))
FRENCH = "Je pense que la meilleure façon d'apprendre une langue est de vivre dans le pays pendant quelques années."
POSTS = [f"/predict/{track}{batch}" for track in ("essay", "speech", "fusion") for batch in ("", "/batch")]
UPLOADS = ["/predict/audio", "/embed/audio", "/read/document"]


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


def test_the_reply_has_the_contracts_fields(client, stranger):
    answer = client.post(
        "/predict/essay", json={"essay": stranger["text"], "model": "vote", "languages": ["german", "Polish"]}
    ).json()
    assert list(answer) == [
        "track",
        "model",
        "bundle",
        "inputs_used",
        "label",
        "probabilities",
        "candidates",
        "warnings",
        "codes",
    ]
    assert (answer["track"], answer["model"], answer["inputs_used"]) == ("essay", "vote", ["text"])
    assert list(answer["probabilities"]) == ["Polish", "German"]
    assert sum(answer["probabilities"].values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("route", "body", "status", "said"),
    [
        ("speech", '{"ivector": [0.1, NaN]}', 422, "ivector[1]"),
        ("speech", '{"ivector": [0.1, 2, 1e999]}', 422, "ivector[2]"),
        ("speech", '{"ivector": [0.1, true]}', 422, "ivector[1]"),
        ("speech", '{"ivector": [0.1, 0.2]}', 422, f"must have {DIMENSION}"),
        ("speech", json.dumps({"ivector": [0] * DIMENSION}), 422, "all zeros"),
        ("speech", f'{{"ivector": [{ONES}, 1e39]}}', 422, "beyond float32"),
        ("speech", f'{{"ivector": [{ONES}, 1], "extractor": "other"}}', 422, 'vectors of "lab"'),
        ("speech", f'{{"ivector": [{ONES}, 1]}}', 422, "unfamiliar_vector"),
        ("speech", "{}", 422, "send a transcript"),
        ("fusion", f'{{"text": "{SECRET}"}}', 422, "two or more"),
        ("essay", SECRET, 400, "not JSON"),
        ("essay", b'{"text": "caf\xe9"}', 400, "UTF-8"),
        ("essay", "[" * 100_000, 400, "nested"),
        ("essay", "1" * 5000, 400, "too long"),
        ("essay", f'"{SECRET}"', 422, "JSON object"),
        ("essay", f'{{"txet": "{SECRET}"}}', 422, "txet"),
        ("essay", f'{{"{SECRET * 5}": 1}}', 422, "a long name"),
        ("essay", '{"text": "a", "essay": "b"}', 422, "another name"),
        ("essay", '{"text": ""}', 422, "empty"),
        ("essay", '{"text": " \\n\\ufeff"}', 422, "empty"),
        ("essay", '{"text": 5}', 422, "text"),
        ("essay", json.dumps({"text": "a" * 100_001}), 422, "100,000"),
        ("essay", '{"text": "a", "model": "x"}', 422, "joined"),
        ("essay", '{"text": "a", "languages": ["Klingon"]}', 422, "German, Polish, Spanish"),
        ("essay", '{"text": "a", "languages": []}', 422, "languages"),
        ("essay", '{"text": "a", "priors": {"Polish": -1}}', 422, "priors"),
        ("essay", '{"text": "a", "priors": {"Polish": 0}}', 422, "above 0"),
        ("essay/batch", json.dumps({"items": [{}] * 257}), 422, "256"),
        ("essay/batch", " " * 16_000_001, 413, "16,000,000"),
        ("person", '{"items": []}', 422, "items: is empty"),
        ("person", '{"items": [{"text": "a"}, 5]}', 422, "items[1]: must be a JSON object"),
        ("person", '{"items": [{"text": "a"}, {}]}', 422, "items[1].text"),
        ("person", '{"items": [{"text": "a", "model": "vote"}]}', 422, "items[0].model"),
        ("person", '{"items": [{"ivector": [1]}]}', 422, "items[0].ivector"),
        ("person", json.dumps({"items": [{"text": "a"}] * 257}), 422, "256"),
        ("audio", "{}", 415, "multipart"),
        ("nothing", "{}", 404, "/docs"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_gets_a_problem_document(client, route, body, status, said):
    reply = client.post(f"/predict/{route}", content=body, headers=JSON)
    assert (reply.status_code, reply.json()["status"]) == (status, status)
    assert reply.headers["content-type"] == "application/problem+json"
    assert said in reply.json()["detail"]
    assert SECRET not in reply.text


def test_curl_without_a_content_type_is_told_the_header(client):
    reply = client.post(
        "/predict/essay", content='{"text": "a"}', headers={"Content-Type": "application/x-www-form-urlencoded"}
    )
    assert "Content-Type: application/json" in reply.json()["detail"]


@pytest.mark.parametrize("field", ['"text"', '"model"', '"x\\ud83d"'])
def test_half_an_emoji_is_never_a_500(client, field):
    body = f'{{"explain": true, "text": "a", {field}: "I am agree with you and all of them too \\ud83d"}}'
    assert client.post("/predict/essay", content=body, headers=JSON).status_code in (200, 422)


def test_the_editor_leaves_no_trace(starter):
    text = "I don't like the \"café\" of my town.\nIt's too much expensive, and we are going there never. " * 3 + "Yes."
    forms = [
        text.replace("\n", "\r\n"),
        f"\ufeff{text}",
        f"  {text}\n\n",
        unicodedata.normalize("NFD", text),
        text.replace("'", "’").replace(' "', " “").replace('" ', "” "),
    ]
    answers = [starter.post("/predict/essay", json={"text": form}).json()["probabilities"] for form in (text, *forms)]
    assert all(answer == answers[0] for answer in answers)


@pytest.mark.parametrize("text", ["ok", "123", "😀😀😀"])
def test_next_to_nothing_gives_the_priors(starter, text):
    track = starter.get("/models").json()["tracks"]["essay"]
    for model in track["models"]:
        answer = starter.post("/predict/essay", json={"text": text, "model": model}).json()
        assert answer["probabilities"] == pytest.approx(track["priors"], abs=0.01), model
        assert "short_text" in codes(answer)


def test_french_is_unfamiliar(starter):
    assert "unfamiliar_text" in codes(starter.post("/predict/essay", json={"text": FRENCH}).json())


def test_a_made_up_vector_points_to_a_working_example(starter):
    example = starter.app.openapi()["paths"]["/predict/essay"]["post"]["requestBody"]["content"]["application/json"][
        "example"
    ]
    answer = starter.post("/predict/fusion", json={**example, "ivector": [0.1] * 800}).json()
    assert (codes(answer), answer["inputs_used"]) == (["unfamiliar_vector"], ["text"])
    assert "/embed/audio" in answer["warnings"][0]["message"]


def test_an_input_without_a_model_is_left_out(essay_folder, stranger):
    client = client_for(essay_folder)
    answer = client.post("/predict/fusion", json=stranger).json()
    assert codes(answer) == ["unused_input"] * 2
    assert (
        answer["probabilities"]
        == client.post("/predict/essay", json={"text": stranger["text"]}).json()["probabilities"]
    )
    assert client.post("/predict/speech", json={"transcript": "hello"}).status_code == 422


@pytest.mark.parametrize("model", ["baseline", "single", "vote", "joined", "stack"])
def test_a_batch_answers_in_order_and_a_bad_item_fails_alone(client, stranger, model):
    text = stranger["text"]
    items = [
        {"id": "007", "text": text},
        {"id": 2, "txet": SECRET},
        5,
        {"text": text * 200, "model": "vote"},
        {"id": [], "text": text},
    ]
    reply = client.post("/predict/essay/batch", json={"items": items, "model": model})
    first, second, third, long, last = reply.json()["items"]
    assert first == {"id": "007", **client.post("/predict/essay", json={"text": text, "model": model}).json()}
    assert [item["error"]["field"] for item in (second, third, last)] == ["txet", "items[2]", "id"]
    assert (second["id"], long["model"]) == (2, "vote")
    assert SECRET not in reply.text


def test_models_describes_the_bundle(client):
    info = client.get("/models").json()
    assert list(info["tracks"]) == ["essay", "transcript", "ivector", "speech", "fusion"]
    assert (info["ivector_length"], info["extractor"], info["starter"]) == (DIMENSION, "lab", False)
    assert info["codes"] == {"German": "de", "Polish": "pl", "Spanish": "es"}
    assert "early" in info["tracks"]["fusion"]["models"]
    assert (info["language_model"], info["default_model"], info["audio"]) == (None, None, False)
    assert info["tracks"]["essay"]["priors"] == pytest.approx(dict.fromkeys(info["labels"], 1 / 3))


def test_models_gives_a_tracks_figures_on_strangers(paired, tmp_path):
    strangers = {
        "school": {"German": Recall(10, 20), "Polish": Recall(5, 20), "Spanish": Recall(3, 3)},
        "forum": {"German": Recall(20, 20)},
    }
    essay = replace(paired.tracks["essay"], strangers=strangers)
    save_bundle(replace(paired, tracks={**paired.tracks, "essay": essay}), tmp_path / "bundle")
    tracks = client_for(tmp_path / "bundle").get("/models").json()["tracks"]
    assert tracks["essay"]["strangers"] == {
        "mean_recall": 0.5,
        "recalls": {"German": 0.75, "Polish": 0.25},
        "corpora": {"school": 0.375, "forum": 1},
    }
    assert tracks["transcript"]["strangers"] is None


def test_a_persons_items_count_as_what_they_add_up_to(client, stranger):
    sentences = re.findall(r"\w[^.]*\.", stranger["text"])
    items = [{"id": "a", "text": sentences[0]}, *({"text": x} for x in sentences), {"ivector": stranger["ivector"]}]
    options = {"languages": ["Polish", "German"], "explain": True}
    answer = client.post("/predict/person", json={"items": items, **options}).json()
    whole = client.post("/predict/fusion", json={**stranger, "transcript": None, **options}).json()
    assert (answer["probabilities"], answer["inputs_used"]) == (whole["probabilities"], ["text", "ivector"])
    assert answer["explanation"]
    assert all(items[p["item"]]["text"][p["start"] : p["end"]] == p["text"] for p in answer["explanation"])


def test_the_example_of_a_person_is_the_example_essay(client):
    content = client.app.openapi()["paths"]["/predict/person"]["post"]["requestBody"]["content"]
    answer = client.post("/predict/person", json=content["application/json"]["example"]).json()
    assert answer == client.post("/predict/essay", json={"text": ESSAY}).json()
    assert (ROOT / "examples" / "essay.txt").read_text().strip() == ESSAY


@pytest.mark.parametrize("path", POSTS)
def test_the_openapi_examples_work(client, starter, path):
    for server in (client, starter):
        example = server.get("/openapi.json").json()["paths"][path]["post"]["requestBody"]["content"][
            "application/json"
        ]["example"]
        reply, sent = server.post(path, json=example).json(), example.get("items", [example])[0]
        assert reply.get("items", [reply])[0]["inputs_used"] == [
            name for name in sent if name not in ("id", "extractor")
        ]


@pytest.mark.parametrize("path", [*POSTS, "/predict/person", *UPLOADS, "/models", "/health/ready", "/metrics"])
def test_schemathesis_finds_no_500_and_no_reply_outside_the_schema(client, path):
    (operation,) = schemathesis.openapi.from_asgi("/openapi.json", client.app)[path].values()
    checks = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
    cases = operation.as_strategy()
    if path in (*POSTS, "/predict/person"):
        cases |= operation.as_strategy(generation_mode=schemathesis.GenerationMode.NEGATIVE)

    @settings(max_examples=30, suppress_health_check=list(HealthCheck))
    @given(cases)
    def check(case):
        case.call_and_validate(checks=checks)

    check()
