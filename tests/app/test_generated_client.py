"""A client made by a real generator from the OpenAPI document, given only what each route needs."""

import importlib
import io
import json
import shutil
import subprocess

import numpy as np
import pytest

from firstlang.app.routes import audio
from firstlang.models.sample import Sample

GENERATOR = shutil.which("openapi-python-client")


@pytest.fixture(scope="module")
def generated(client, tmp_path_factory):
    if not GENERATOR:
        pytest.skip("openapi-python-client is not on the PATH")
    folder = tmp_path_factory.mktemp("generated")
    (folder / "api.json").write_text(client.get("/openapi.json").text)
    (folder / "config.json").write_text(json.dumps({"post_hooks": []}))
    flags = "--path api.json --config config.json --output-path made --meta none --fail-on-warning".split()
    subprocess.run([GENERATOR, "generate", *flags], cwd=folder, check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        connection = importlib.import_module("made").Client("").set_httpx_client(client)

        def call(name, **body):
            return importlib.import_module(f"made.api.{name}").sync(client=connection, **body)

        yield call, importlib.import_module("made.models")


@pytest.mark.parametrize(
    ("track", "inputs"), [("essay", ["text"]), ("speech", ["transcript"]), ("fusion", ["text", "transcript"])]
)
def test_json_routes(generated, stranger, track, inputs):
    (call, models), fields = generated, {name: stranger[name] for name in inputs}
    Request, Item, Batch = (getattr(models, track.title() + kind) for kind in ("Request", "Item", "Batch"))
    answer = call(f"predict.predict_{track}", body=Request(**fields))
    assert (answer.inputs_used, answer.codes[answer.label]) == (inputs, "pl")
    items = [Item(**fields), Item(**fields, model="unknown")]
    good, bad = call(f"predict.predict_{track}_batch", body=Batch(items=items, explain=True)).items
    assert (good.label, isinstance(good.explanation, list), bad.error.field) == ("Polish", True, "model")


def test_a_recording_needs_no_file_name(generated, stranger, monkeypatch):
    (call, models), sent, received = generated, np.random.default_rng(0).bytes(500_000), []
    monkeypatch.setattr(audio, "hear", lambda _, __, data, *___: received.append(data) or Sample(stranger["text"]))
    body = models.PredictAudioBody(audio=importlib.import_module("made.types").File(io.BytesIO(sent)))
    assert (call("predict.predict_audio", body=body).label, received) == ("Polish", [sent])


def test_a_person_and_a_document(generated, stranger):
    call, models = generated
    file = importlib.import_module("made.types").File(io.BytesIO(stranger["text"].encode()), "essay.txt")
    text = call("predict.read_document", body=models.ReadDocumentBody(document=file)).text
    assert call("predict.predict_person", body=models.PersonRequest([models.PersonItem(text=text)])).label == "Polish"


def test_a_path_in_the_recordings_place_is_told_the_at_sign(client):
    assert "audio=@" in client.post("/predict/audio", files={"audio": (None, "talk.wav")}).json()["detail"]


def test_routes_that_describe_the_service(generated):
    call, _ = generated
    assert (call("about.models").codes["German"], call("operations.health_ready").status) == ("de", "ok")
