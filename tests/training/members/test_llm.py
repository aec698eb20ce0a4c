import csv

import pytest

from benchmarks.stand_in import Response, completion, replay, text_in
from firstlang.models.bundle.storage import load_bundle
from tests.conftest import LLM_KEY, firstlang, trained
from tests.invented import people, write_csv

ROWS = people(12, habit=0.2)
RECIPE = 'spaces = ["bow1"]\n[models.llm]\n[models.stack]\nmembers = ["joined", "llm"]'


def test_the_replayed_large_model_is_calibrated_in_one_call_a_document(reader, data, tmp_path):
    reader.respond = replay(data / "kupa-keys")
    (tmp_path / "r.toml").write_text('extends = "llm"\nspaces = ["pos1"]')
    for _ in range(2):
        outcome = firstlang(
            "evaluate", data / "kupa-keys/top8.csv", "--recipe", tmp_path / "r.toml", "--json", "--no-audit"
        )
        assert len(reader.requests) == 853
    figures = outcome.lines()[0]["tracks"]["essay"]["models"]["llm"]
    assert (figures["accuracy"] >= 0.93, figures["log_loss"] <= 0.3) == (True, True)
    assert (figures["calibration_error"] <= 0.04, figures["coverage"] >= 0.88) == (True, True)


def test_a_bundle_keeps_the_name_and_prompt_and_no_secret(reader, tmp_path, stranger, monkeypatch):
    (tmp_path / "mine.txt").write_text("Guess well.")
    folder = trained(tmp_path, ROWS, recipe=f'prompt = "mine.txt"\ndefault = "llm"\n{RECIPE}')
    assert (len(reader.requests), load_bundle(folder).tracks["essay"].default) == (len(ROWS), "joined")
    kept = b"".join(path.read_bytes() for path in (*folder.iterdir(), *(tmp_path / "cache").iterdir())).decode(
        errors="replace"
    )
    assert [secret in kept for secret in (LLM_KEY, reader.url, "stand-in", "Guess well.")] == [False, False, True, True]

    (tmp_path / "one.txt").write_text(stranger["text"])
    for model in ("llm", "stack"):
        (found,) = firstlang("predict", tmp_path / "one.txt", "--bundle", folder, "--model", model).lines()
        assert (found["model"], found["warnings"], found["probabilities"]["Polish"] > 0.8) == (model, [], True)
    assert reader.requests[-1]["messages"][0]["content"].startswith("Guess well.")
    monkeypatch.setenv("FIRSTLANG_LLM_MODEL", "another")
    (found,) = firstlang("predict", tmp_path / "one.txt", "--bundle", folder, "--model", "llm").lines()
    assert "fitted for stand-in, but another answered" in found["warnings"][0]["message"]

    calls = len(reader.requests)
    scored = firstlang("evaluate", tmp_path / "corpus0.csv", "--bundle", folder, "--json", "--no-audit").lines()[0]
    assert (list(scored["tracks"]["essay"]["models"]), len(reader.requests)) == (["joined"], calls)


def test_evaluate_scores_it_on_any_bundle_where_it_is_named(reader, essay_folder, tmp_path):
    path = write_csv(tmp_path / "c.csv", people(2, seed=5, habit=0.3))
    (scored,) = firstlang("evaluate", path, "--bundle", essay_folder, "--model", "llm", "--json").lines()
    assert {name: own["accuracy"] for name, own in scored["tracks"]["essay"]["models"].items()} == {"llm": 1}
    assert len(reader.requests) == 6


def test_an_interrupted_run_stops_loudly_and_resumes(reader, tmp_path):
    (tmp_path / "r.toml").write_text(RECIPE)
    arguments = (
        "evaluate",
        write_csv(tmp_path / "c.csv", ROWS),
        "--recipe",
        tmp_path / "r.toml",
        "--report",
        tmp_path / "r.html",
    )
    working, answered = reader.respond, []

    def respond(request):
        if len(answered) >= limit:
            return Response(f'{{"error": "{LLM_KEY}"}}'.encode(), 500)
        answered.append(text_in(request))
        return working(request)

    reader.respond, limit = respond, 10
    stopped = firstlang(*arguments)
    assert (stopped.status, "status 500" in stopped.err) == (1, True)
    limit = 1000
    resumed = firstlang(*arguments)
    assert (resumed.status, sorted(answered)) == (0, sorted(row["text"] for row in ROWS))
    assert "tokens in" in resumed.err
    assert LLM_KEY not in stopped.err + resumed.err + resumed.out + (tmp_path / "r.html").read_text()


def test_label_writes_what_train_reads_and_says_whose_labels_they_are(reader, tmp_path):
    working = reader.respond
    reader.respond = lambda request: completion("No.") if text_in(request) == "Refuse me" else working(request)
    rows = [{"id": row["id"], "text": row["text"]} for row in [*ROWS, {"id": "x", "text": "Refuse me"}]]
    outcome = firstlang(
        "label",
        write_csv(tmp_path / "u.csv", rows),
        "--languages",
        "German,Polish,Spanish",
        "--out",
        tmp_path / "l.csv",
    )
    *labelled, refused = csv.DictReader((tmp_path / "l.csv").open())
    assert [(row["l1"], row["labelled_by"], float(row[f"p_{row['l1']}"])) for row in labelled] == [
        (row["l1"], "model-labelled by stand-in", pytest.approx(0.6)) for row in ROWS
    ]
    assert (outcome.status, refused["l1"], "no probability" in refused["error"]) == (1, "", True)
    assert firstlang("train", tmp_path / "l.csv", "--recipe", "large", "--out", tmp_path / "b").status == 0
    assert "36 of the 36 texts are model-labelled" in (tmp_path / "b" / "README.md").read_text()
