import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from firstlang.app.routes import documents
from firstlang.models import pretrained
from tests.conftest import ROOT, client_for, need_encoder

MADE = ROOT / "tests" / "models" / "documents" / "made"


@pytest.mark.parametrize("kind", ["docx", "pdf"])
def test_a_document_gives_its_text(client, kind):
    reply = client.post(
        "/read/document", files={"document": (f"Zoë's.{kind.upper()}", (MADE / f"essay.{kind}").read_bytes())}
    )
    assert reply.json()["text"].split() == (MADE / "essay.txt").read_text().split()
    assert f".{kind}" in client.get("/models").json()["documents"]


@pytest.mark.parametrize(
    ("name", "data", "status", "said"),
    [
        ("a.doc", b"words", 422, "save it as .docx"),
        ("a.docx", b"words", 422, "damaged"),
        ("a.txt", b" \n", 422, "empty"),
        ("a.txt", b"a" * 101, 413, "100 characters"),
        ("a.txt", b"a" * 1001, 413, "1,000 bytes"),
        ("a.txt", b"a" * 100_000, 413, "1,000 bytes"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_document_that_cannot_be_used_is_refused(essay_folder, name, data, status, said):
    client = client_for(essay_folder, max_document_bytes=1000, max_characters=100)
    problem = client.post("/read/document", files={"document": (name, data)}).json()
    assert (problem["status"], problem["field"], said in problem["detail"]) == (status, "document", True)


def test_documents_have_a_bounded_queue_of_their_own(essay_folder, monkeypatch):
    began, go = threading.Event(), threading.Event()
    monkeypatch.setattr(documents, "read_document", lambda *_: began.set() or (go.wait(30) and "words"))
    client, files = client_for(essay_folder, max_waiting_slow=1), {"document": ("a.txt", b"words")}
    with ThreadPoolExecutor() as pool:
        first = pool.submit(client.post, "/read/document", files=files)
        began.wait(30)
        assert "document queue" in client.post("/read/document", files=files).json()["detail"]
        assert client.post("/predict/essay", json={"text": "ok", "explain": True}).status_code == 200
        go.set()
        assert first.result().json() == {"text": "words"}


def test_a_recording_is_transcribed_only_when_asked(starter):
    need_encoder(pretrained.WHISPER)
    files = {"audio": (ROOT / "examples" / "speech.ogg").read_bytes()}
    plain, both = (
        starter.post("/predict/audio", files=files, data=data).json() for data in ({}, {"transcribe": "true"})
    )
    assert (plain["inputs_used"], "transcript" in plain) == (["audio"], False)
    assert (both["inputs_used"], len(both["transcript"].split()) > 10) == (["transcript", "audio"], True)
