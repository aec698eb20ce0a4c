import csv
import json

import pytest

from firstlang.models.bundle.storage import load_bundle
from firstlang.models.inference.routing import find_route
from tests.conftest import ALL_INPUTS, ROOT, firstlang
from tests.invented import DIMENSION, people, write_csv

QUICK = ("--recipe", "large", "--no-audit", "--json")


@pytest.mark.parametrize("flags", [(), ("--languages", "Spanish,polish", "--priors", "uniform")])
def test_evaluate_and_predict_agree_row_for_row(paired_folder, tmp_path, flags):
    rows = people(4, ALL_INPUTS, labels=("Polish", "Spanish"), seed=7)
    rows[0]["ivector"] = [1.0] * DIMENSION  # serving leaves it out
    rows[1]["text"] = "Such short."
    path = write_csv(tmp_path / "c.csv", rows)
    outcome = firstlang(
        "evaluate", path, "--bundle", paired_folder, "--predictions", tmp_path / "p.csv", "--json", *flags
    )
    assert outcome.status == 0, outcome.err
    judged = [row for row in csv.DictReader((tmp_path / "p.csv").open()) if row["track"] == "fusion"]
    for model in ("stack", "vote", "product"):
        served = firstlang("predict", path, "--bundle", paired_folder, "--model", model, *flags).lines()
        own = [row for row in judged if row["model"] == model]
        assert len(own) == len(served) == 8
        for row, answer in zip(own, served, strict=True):
            assert (row["id"], row["predicted"]) == (answer["id"], answer["label"])
            assert {label: float(row[label]) for label in answer["probabilities"]} == answer["probabilities"]
    assert outcome.lines()[0]["tracks"]["ivector"]["refused"] == 1
    assert "1 ivector documents get no answer" in outcome.err


def test_one_label_left_is_no_perfect_score(essay_folder, tmp_path):
    path = write_csv(tmp_path / "c.csv", people(3, labels=("Polish", "Turkish"), seed=2))
    outcome = firstlang("evaluate", path, "--bundle", essay_folder, "--languages", "Polish,Turkish")
    assert (outcome.status, outcome.out) == (1, "")
    assert "don't know Turkish (3)" in outcome.err


def test_each_product_has_its_own_temperature(paired):
    routes = [find_route(paired, ("text", "ivector"), model) for model in (None, "vote", "baseline")]
    assert len({route.temperature for route in routes}) == 3
    assert not any(route.notices for route in routes)


def test_a_product_that_was_not_fitted_borrows_no_temperature():
    bundle = load_bundle(ROOT / "tests/frozen/format1/bundle")
    fitted, other = (find_route(bundle, ("text", "ivector"), model) for model in (None, "weighted"))
    assert fitted.temperature != 1
    assert (other.temperature, [notice.code for notice in other.notices]) == (1, ["uncalibrated"])


def test_a_dev_set_with_other_inputs_is_one_message(tmp_path):
    train, dev = (
        write_csv(tmp_path / "t.csv", people(10)),
        write_csv(tmp_path / "d.csv", people(10, ["transcript"], seed=1)),
    )
    outcome = firstlang("evaluate", train, "--dev", dev, *QUICK)
    assert outcome.status == 1
    assert "nothing can be scored" in outcome.err


@pytest.mark.parametrize("each", [2, 10])
def test_dev_and_bundle_treat_an_unknown_label_alike(essay_folder, tmp_path, each):
    dev = write_csv(tmp_path / "d.csv", people(each, labels=("Polish", "Turkish"), seed=1))
    outcomes = [
        firstlang("evaluate", essay_folder.parent / "corpus0.csv", "--dev", dev, *QUICK),
        firstlang("evaluate", dev, "--bundle", essay_folder, "--no-audit", "--json"),
    ]
    for outcome in outcomes:
        essay = json.loads(outcome.out)["tracks"]["essay"]
        assert (essay["documents"], essay["labels"]) == (each, ["German", "Polish", "Spanish"])
        assert f"Turkish ({each}); those are left out" in outcome.err
