import csv

import numpy as np
import pytest

from tests.conftest import ALL_INPUTS, firstlang
from tests.invented import people, write_csv, write_nli2017

PLACES = {"German": "Berlin", "Polish": "Warsaw", "Spanish": "Madrid"}


@pytest.fixture
def evaluate(tmp_path):
    def run(rows, *flags):
        (tmp_path / "quick.toml").write_text(
            'spaces = ["rchar4", "bow1"]\nsvm_spaces = ["rchar4", "bow1"]\n[models.joined]\n[models.vote]'
        )
        return firstlang("evaluate", write_csv(tmp_path / "c.csv", rows), "--recipe", tmp_path / "quick.toml", *flags)

    return run


def test_json_and_predictions_agree(evaluate, tmp_path):
    rows = [{**row, "fold": i % 4} for i, row in enumerate(people(16, habit=0.05))]
    (result,) = evaluate(rows, "--folds", 4, "--json", "--no-audit", "--predictions", tmp_path / "p.csv").lines()
    joined = [row for row in csv.DictReader((tmp_path / "p.csv").open()) if row["model"] == "joined"]
    figures = result["tracks"]["essay"]["models"]["joined"]
    assert "fold column" in result["method"]
    assert [row["id"] for row in joined[:12]] == [row["id"] for row in rows[::4]]
    assert figures["accuracy"] == pytest.approx(np.mean([row["true"] == row["predicted"] for row in joined]))
    assert figures["log_loss"] == pytest.approx(-np.mean([np.log(float(row[row["true"]])) for row in joined]))
    assert np.sum(figures["confusion"]) == result["tracks"]["essay"]["documents"] == 48


def test_duplicates_and_authors_cannot_leak_through_a_fold_column(evaluate):
    noise = people(15, habit=0)
    rows = [
        {**row, "id": f"{row['id']}-{copy}", "fold": (i + copy) % 5} for i, row in enumerate(noise) for copy in (0, 1)
    ]
    assert evaluate(rows, "--json", "--no-audit").lines()[0]["tracks"]["essay"]["models"]["joined"]["accuracy"] < 0.55


def test_fusion_beats_each_input_on_simulated_pairs(evaluate):
    tracks = evaluate(people(40, ALL_INPUTS, habit=0.03), "--json", "--no-audit", "--folds", 3).lines()[0]["tracks"]
    loss = {name: track["models"]["joined"]["log_loss"] for name, track in tracks.items()}
    assert loss["fusion"] < min(loss["essay"], loss["transcript"], loss["ivector"])
    assert "product" in tracks["fusion"]["models"]


def test_nrc2017_fills_every_row_of_the_papers_tables(tmp_path):
    parts = {part: people(each, ALL_INPUTS, seed=each) for part, each in {"train": 10, "dev": 4, "test": 3}.items()}
    flags = ("--recipe", "nrc2017", "--table", tmp_path / "t.csv", "--no-audit", "--json")
    (result,) = firstlang("evaluate", write_nli2017(tmp_path, parts), *flags).lines()
    header, *rows = csv.reader((tmp_path / "t.csv").open())
    assert header == ["Track", "System", "Dev", "CV (not nested)", "Test"]
    assert [row[0] for row in rows] == ["essay"] * 4 + ["speech"] * 3 + ["fusion"] * 8
    assert all(0.3 < float(cell) <= 1 for row in rows for cell in row[2:])
    assert [part["fusion"]["documents"] for part in result["parts"].values()] == [12, 9]


def test_a_bundle_is_warned_of_training_texts_and_unknown_labels(essay_folder, tmp_path):
    path = write_csv(tmp_path / "c.csv", people(20)[:6] + people(3, labels=("Turkish", "Polish"), seed=4))
    outcome = firstlang("evaluate", path, "--bundle", essay_folder, "--json")
    assert "trained on 6 of these 12" in outcome.err
    assert "Turkish (3); those are left out" in outcome.err
    assert outcome.lines()[0]["tracks"]["essay"]["documents"] == 9
    narrowed = firstlang("evaluate", path, "--bundle", essay_folder, "--json", "--languages", "polish,German").lines()[
        0
    ]
    assert (narrowed["tracks"]["essay"]["labels"], narrowed["tracks"]["essay"]["documents"]) == (
        ["Polish", "German"],
        7,
    )


def test_an_unknown_label_is_scored_as_other_where_there_is_one(tmp_path):
    path = write_csv(tmp_path / "c.csv", [{**row, "l1": "Basque"} for row in people(1)])
    outcome = firstlang("evaluate", path, "--bundle", "starter", "--json")
    assert "Basque (3); those are scored as Other" in outcome.err
    essay = outcome.lines()[0]["tracks"]["essay"]
    assert essay["models"]["joined"]["languages"]["Other"]["documents"] == 3


@pytest.mark.parametrize("habit", [0, 0.1])
def test_the_audit_finds_a_planted_place_name_and_only_that(evaluate, habit):
    rows = people(25, habit=habit)
    assert "shortcut in" not in evaluate(rows).err
    if not habit:
        planted = evaluate([{**row, "text": f"{row['text']} We live in {PLACES[row['l1']]} now."} for row in rows])
        assert "with proper nouns masked, accuracy falls" in planted.err
        assert "Shortcut audit" in planted.out


def test_the_audit_finds_a_prompt_that_gives_the_label_away(evaluate):
    rows = [{**row, "prompt": f"{row['l1']}{i % 2}"} for i, row in enumerate(people(20))]
    outcome = evaluate(rows, "--json")
    assert "the prompt alone gives accuracy 1.000" in outcome.err
    assert "joined, on unseen prompts" in outcome.lines()[0]["audit"]["essay"]["accuracies"]
    assert "whole groups" in evaluate(rows, "--json", "--no-audit", "--group-by", "Prompt").lines()[0]["method"]
