import csv
import json

import numpy as np
import pandas as pd
import pytest

import firstlang
from tests.conftest import ALL_INPUTS
from tests.conftest import firstlang as command
from tests.invented import LABELS, people, write_csv, write_nli2017

ROWS = [{**row, "author": number % 18} for number, row in enumerate(people(12, seed=5, habit=0.03))]
QUICK = 'spaces = ["bow1"]\nfolds = 2\n[models.joined]'


@pytest.fixture
def corpus(tmp_path):
    return write_csv(tmp_path / "c.csv", ROWS)


@pytest.fixture
def against(corpus, essay_folder):
    return lambda path: command("evaluate", corpus, "--bundle", essay_folder, "--against", path, "--no-audit", "--json")


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    """It has learned nothing, and spells its labels its own way."""
    folder = tmp_path_factory.mktemp("noisy")
    (folder / "default.toml").write_text(QUICK)
    rows = [{**row, "l1": row["l1"].upper()} for row in people(10, habit=0)]
    firstlang.train(rows, folder / "default.toml").save(folder / "bundle")
    return folder / "bundle"


def test_two_bundles_give_the_paired_difference_in_the_terminal_and_in_python(essay_folder, noisy, tmp_path):
    rows = [{**row, "author": number % 30} for number, row in enumerate(people(20, seed=5))] + people(1, habit=0)
    rows = [{"author": row["id"], **row} for row in rows]
    flags = ("evaluate", write_csv(tmp_path / "c.csv", rows), "--bundle", essay_folder, "--bundle", noisy, "--no-audit")
    outcome = command(*flags)
    assert "which is unlikely to be chance" in outcome.out.partition(f"against {noisy}")[2]
    assert f"Warning: {noisy}: the bundle was trained on 3 of these 63" in outcome.err

    models = [firstlang.load(folder) for folder in (essay_folder, noisy)]
    report = firstlang.compare(rows, *models)
    found, by_person = report["comparisons"]
    assert (by_person["track"], by_person["documents"]) == ("essay, by person", 33)
    assert report["tracks"]["essay"]["by_person"]["documents"] == 33
    assert "Essay, by person: 33 people" in report.to_html()
    answers = [model.predict_many(rows) for model in models]
    right = [np.mean([a.label.title() == row["l1"] for a, row in zip(own, rows, strict=True)]) for own in answers]
    accuracy = found["accuracy"]
    assert [accuracy["system"], accuracy["other"], accuracy["difference"]] == pytest.approx(
        [*right, -np.diff(right)[0]]
    )
    assert 0 < accuracy["low"] < accuracy["difference"] < accuracy["high"]
    assert (found["documents"], found["authors"], found["log_loss"]["high"] < 0) == (63, 33, True)
    assert sum("other: the bundle was trained on 3" in warning for warning in report["warnings"]) == 1


def test_a_language_that_one_bundle_lacks_is_counted_and_left_out(essay_folder, tmp_path):
    (tmp_path / "quick.toml").write_text(QUICK)
    two = firstlang.train(people(10, labels=LABELS[:2]), tmp_path / "quick.toml")
    report = firstlang.compare(ROWS, essay_folder, two)
    found = report["comparisons"][0]
    assert (found["documents"], found["left_out"]["unshared_label"]) == (24, 12)
    assert any("only one of the two bundles knows Spanish" in warning for warning in report["warnings"])


@pytest.mark.parametrize("name", ["answers.csv", "answers.jsonl", "answers.xlsx"])
def test_a_bundle_ties_with_its_own_answers(against, corpus, essay_folder, tmp_path, name):
    assert command("predict", corpus, "--bundle", essay_folder, "--out", tmp_path / name).status == 0
    (found,) = against(tmp_path / name).lines()[0]["comparisons"]
    assert (found["documents"], found["accuracy"]["difference"], found["accuracy"]["p"]) == (36, 0, 1)
    assert found["log_loss"]["difference"] == pytest.approx(0, abs=1e-3)


def test_rows_that_do_not_match_are_counted(against, tmp_path):
    rows = [{"ID": row["id"], "l1": row["l1"], "Prediction": "polish"} for row in ROWS[3:]]
    rows[0]["Prediction"], rows[1]["Prediction"] = "", "Klingon"
    rows += [{**rows[2], "Prediction": "German"}, {**rows[3], "ID": "nobody"}, rows[4]]
    outcome = against(write_csv(tmp_path / "theirs.csv", rows))
    (found,) = outcome.lines()[0]["comparisons"]
    counts = {"no_prediction": 3, "no_answer": 1, "ambiguous_id": 1, "unshared_label": 0, "not_scored": 1}
    assert (found["left_out"], found["documents"], found["log_loss"]) == (counts, 31, None)
    assert found["accuracy"]["other"] == pytest.approx(10 / 31)
    assert "no prediction for: 50000, 50001, 50002" in outcome.err
    assert "count as wrong: Klingon (1)" in outcome.err


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": "x", "label": "Polish"}, "none of its ids (x)"),
        ({"id": "50000", "label": "POL"}, "rename them with --label-map"),
        ({"name": "50000", "label": "Polish"}, 'needs a column "id"'),
    ],
)
def test_a_table_that_cannot_match_is_refused(against, tmp_path, row, message):
    outcome = against(write_csv(tmp_path / "theirs.csv", [row]))
    assert (outcome.status, message in outcome.err) == (1, True)


def test_ids_that_a_spreadsheet_turned_into_numbers_still_match(essay_folder):
    rows = people(4, habit=0.05)
    shares = {"p_German": 20, "p_Polish": 50, "p_Spanish": 30}
    theirs = pd.DataFrame([{"id": int(row["id"]), "pred": "Polish", **shares} for row in rows])
    (found,) = firstlang.compare(rows, essay_folder, theirs)["comparisons"]
    assert (found["documents"], found["log_loss"]["other"]) == (12, pytest.approx(-np.log([0.2, 0.5, 0.3]).mean()))


def test_exported_folds_repeat_the_evaluation(corpus, tmp_path):
    (tmp_path / "quick.toml").write_text(f"{QUICK}\n[models.baseline]")
    flags = ("--recipe", tmp_path / "quick.toml", "--folds", 3, "--no-audit", "--json")
    outputs = ("--folds-out", tmp_path / "folds.csv", "--predictions", tmp_path / "p.csv")
    assert command("evaluate", corpus, *flags, *outputs).status == 0
    folds = list(csv.DictReader((tmp_path / "folds.csv").open()))
    fold_of = {row["id"]: row["fold"] for row in folds}
    assert (sorted(set(fold_of.values())), len({(row["author"], row["fold"]) for row in folds})) == (
        ["1", "2", "3"],
        18,
    )
    predicted = [row for row in csv.DictReader((tmp_path / "p.csv").open()) if row["track"] == "essay"]
    assert [row["fold"] for row in predicted] == [fold_of[row["id"]] for row in predicted]

    given = [{**row, "fold": f"f{fold_of[row['id']]}"} for row in ROWS]
    again = firstlang.evaluate(given, tmp_path / "quick.toml", folds=3, audit=False, against=tmp_path / "p.csv")
    default = again["tracks"]["essay"]["default"]
    found = {c["other"]: c for c in again["comparisons"] if c["track"] == "essay"}
    assert len(found) == 2
    assert found[f"{tmp_path / 'p.csv'} ({default})"]["log_loss"]["difference"] == pytest.approx(0, abs=1e-6)
    assert set(again.to_pandas().query("track == 'essay'")["fold"]) == {"f1", "f2", "f3"}
    json.dumps(again, allow_nan=False)


def test_folds_of_groups_say_whom_they_keep_from_training(tmp_path):
    (tmp_path / "quick.toml").write_text(QUICK)
    rows = [{**row, "author": number, "prompt": number // 18} for number, row in enumerate(ROWS)]
    rows[18]["author"] = 0
    flags = (
        "--recipe",
        tmp_path / "quick.toml",
        "--group-by",
        "prompt",
        "--no-audit",
        "--folds-out",
        tmp_path / "f.csv",
    )
    assert command("evaluate", write_csv(tmp_path / "c.csv", rows), *flags).status == 0
    kept = [(row["fold"], row["kept_from"]) for row in csv.DictReader((tmp_path / "f.csv").open()) if row["kept_from"]]
    assert sorted(kept) == [("1", "2"), ("2", "1")]


def test_a_submission_is_compared_on_its_own_part_of_a_shared_task(essay_folder, tmp_path):
    parts = {part: people(2, ALL_INPUTS, seed=seed) for seed, part in enumerate(("train", "dev", "test"), start=6)}
    corpus, theirs = write_nli2017(tmp_path / "task", parts), tmp_path / "theirs.csv"
    assert command("predict", corpus, "--bundle", essay_folder, "--format", "nli2017", "--out", theirs).status == 0
    outcome = command("evaluate", corpus, "--bundle", essay_folder, "--against", theirs, "--json")
    (found,) = outcome.lines()[0]["comparisons"]
    assert (found["part"], found["documents"], found["accuracy"]["difference"]) == ("test", 6, 0)
    assert "has none of the dev documents" in outcome.err


def test_no_flag_is_ignored_and_no_input_replaced(corpus, essay_folder, tmp_path):
    idle = {"--scheduler": "unused", "--device": "cpu", "--jobs": 1, "--folds-out": tmp_path / "f.csv"}
    idle |= {"--group-by": "author"}
    flags = ("evaluate", corpus, "--bundle", essay_folder, "--no-audit")
    outcome = command(*flags, *(word for pair in idle.items() for word in pair))
    assert outcome.status == 0
    assert [flag for flag in idle if f"{flag} has no effect" not in outcome.err] == []
    theirs = write_csv(tmp_path / "theirs.csv", ROWS)
    for output in (("--predictions", theirs), ("--folds-out", corpus)):
        assert "would replace the input" in command(*flags, "--against", theirs, *output).err
