"""Nothing silent, and nothing lost."""

import csv
import errno
import json
import os
import shutil

import openpyxl
import pytest

from firstlang.models import pretrained
from firstlang.training.report import tables
from tests.conftest import ALL_INPUTS, ROOT, firstlang, need_encoder
from tests.invented import people, write_csv, write_nli2017

MADE = ROOT / "tests" / "models" / "documents" / "made"


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "a.csv", people(1))
    return tmp_path


def test_one_essay_gets_one_answer_in_every_kind_of_document():
    first, *others = firstlang("predict", *MADE.glob("essay.*")).lines()
    assert len(others) == 5
    for other in others:
        assert (other["label"], other["probabilities"]) == (
            first["label"],
            pytest.approx(first["probabilities"], abs=0.02),
        )


@pytest.mark.parametrize(
    "command",
    [
        "predict a.csv --out a.csv",
        "predict a.csv --out soft.csv",
        "predict hard.csv --out class/../a.csv",
        "predict class --out class/ola.md",
        "predict a.csv files.csv --out class/ola.md",
        "predict class --format inli --out class/ola.md",
        "predict nli --out nli/data/labels/dev/labels.dev.csv",
        "predict nli --out nli/data/features/ivectors/dev/ivectors.json",
        "predict a.csv --ivectors v.json --out v.json",
        "predict a.csv --bundle bundle --out bundle/manifest.json",
        "embed v.json --out v.json",
        "evaluate a.csv --predictions soft.csv",
        "evaluate class --table class/ola.md",
        "evaluate hard.csv --label-map files.csv --table files.csv",
        "evaluate class --dev a.csv --predictions a.csv",
    ],
)
def test_no_output_replaces_an_input(here, command):
    for name, text in {
        "class/ola.md": "We went.",
        "files.csv": "file\nclass/ola.md",
        "bundle/manifest.json": "{}",
    }.items():
        (here / name).parent.mkdir(exist_ok=True)
        (here / name).write_text(text)
    (here / "class" / "Polish").mkdir()
    (here / "class" / "Polish" / "b.txt").write_text("Hello.")
    (here / "v.json").write_text('{"00000": [1, 2]}')
    (here / "soft.csv").symlink_to("a.csv")
    (here / "hard.csv").hardlink_to("a.csv")
    write_nli2017(here / "nli", {"dev": people(1, ALL_INPUTS)})
    before = {path: path.read_bytes() for path in here.rglob("*") if path.is_file()}
    outcome = firstlang(*command.split())
    assert (outcome.status, "would replace the input" in outcome.err) == (1, True)
    assert {path: path.read_bytes() for path in here.rglob("*") if path.is_file()} == before


def test_two_outputs_are_never_one_file(here):
    assert "is also --table" in firstlang("evaluate", "a.csv", "--table", "t.csv", "--predictions", "./t.csv").err


@pytest.mark.parametrize("suffix", tables.SUFFIXES)
def test_a_full_disk_leaves_the_old_file_whole(here, monkeypatch, suffix):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (here / f"old{suffix}").write_text("Last week's.")
    monkeypatch.setattr(os, "fsync", full)
    outcome = firstlang("predict", "a.csv", "--out", f"old{suffix}")
    assert (outcome.status, outcome.err.splitlines()[-1]) == (1, f"Error: old{suffix}: No space left on device")
    assert ((here / f"old{suffix}").read_text(), len(list(here.iterdir()))) == ("Last week's.", 2)


def test_an_output_keeps_its_link_and_its_permissions(here):
    (here / "private.jsonl").touch(0o600)
    (here / "link.jsonl").symlink_to("private.jsonl")
    assert firstlang("predict", "a.csv", "--out", "link.jsonl").status == 0
    assert (len((here / "private.jsonl").read_text().splitlines()), (here / "link.jsonl").stat().st_mode & 0o777) == (
        3,
        0o600,
    )


def test_any_id_can_be_written(here):
    (here / "in.jsonl").write_text("\n".join(json.dumps({"id": id, "text": "Hi."}) for id in ("a\ud83d", "b\r=1+1")))
    for suffix in tables.SUFFIXES:
        assert firstlang("predict", "in.jsonl", "--out", f"out{suffix}").status == 0
    assert [row["id"] for row in csv.DictReader((here / "out.csv").open(newline=""))] == ["a?", "b\r=1+1"]
    assert openpyxl.load_workbook(here / "out.xlsx").active["A2"].value == "a"


def test_one_bad_row_or_file_costs_one_answer(here):
    (here / "b.csv").write_text('id,text,audio\na,Fine.,\nb,,absent.wav\nc,Too,many,cells\nd,,\ne,Fine.,\nf,"Cut')
    (here / "c.csv").write_text("marks\n5\n")
    outcome = firstlang("predict", "b.csv", "c.csv", "--out", "out.json")
    fields = [(a["id"], a.get("error", {}).get("field")) for a in json.loads((here / "out.json").read_text())]
    assert fields == [
        ("a", None),
        ("b", "audio"),
        ("c", "row"),
        ("d", "text"),
        ("e", None),
        ("f", "row"),
        ("c.csv", "file"),
    ]
    assert (outcome.status, outcome.err.splitlines()[-1]) == (1, "Answered 2 of 7 in out.json; 5 got an error instead.")
    assert "Error: b.csv, line 7: a quote" in outcome.err
    assert firstlang("predict", "b.csv", "--format", "inli").out == ""


def test_explanations_reach_a_table(here):
    (answer,) = firstlang("predict", MADE / "essay.txt", "--explain").lines()
    firstlang("predict", MADE / "essay.txt", "--explain", "--out", "out.csv")
    (row,) = csv.DictReader((here / "out.csv").open(encoding="utf-8"))
    best = answer["explanation"][0]
    assert row["explanation"].startswith(f'"{" ".join(best["text"].split())}" ({best["effect"]:+.3f})')


@pytest.mark.parametrize(
    ("flags", "warning"),
    [
        ("--label-map a.csv", "--label-map has no effect"),
        ("--author-column id", "--author-column has no effect"),
        ("--other-below 3", "--other-below has no effect"),
        ("--extractor lab", "--extractor has no effect"),
        ("--explain --format inli", "--explain has no effect"),
        (f"--bundle absent --bundle={ROOT}/models/starter", "--bundle is given 2 times, and only the last one counts"),
        ("--out b.csv --out c.csv", "--out is given 2 times"),
    ],
)
def test_no_flag_is_ignored_in_silence(here, flags, warning):
    outcome = firstlang("predict", "a.csv", *flags.split())
    assert (outcome.status, outcome.err.count(f"Warning: {warning}")) == (0, 1)


def test_one_bad_recording_costs_one_vector(here):
    need_encoder(pretrained.WHISPER)
    shutil.copy(ROOT / "examples" / "speech.ogg", here)
    (here / "cut.wav").write_bytes(b"RIFF")
    outcome = firstlang("embed", ".", "--out", "v.json")
    assert (outcome.status, list(json.loads((here / "v.json").read_text()))) == (1, ["speech"])
    assert "Error: cut.wav: the file is damaged" in outcome.err
