"""On fresh invented people, a fitted model's probabilities and candidates mean what they say."""

import numpy as np
import pytest

import firstlang
from tests.invented import people

FRESH = people(200, seed=11, habit=0.02)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    recipe = tmp_path_factory.mktemp("stages") / "r.toml"
    recipe.write_text('spaces = ["bow1"]\npenalties = [20]\n[models.joined]\n[models.stack]')
    return firstlang.train(people(150, habit=0.02), recipe)


@pytest.mark.parametrize("name", ["joined", "stack"])
def test_confidence_is_accuracy_and_candidates_hold_the_truth_nine_times_in_ten(model, name):
    answers = list(zip(model.predict_many(FRESH, model=name), (row["l1"] for row in FRESH), strict=True))
    accuracy = np.mean([answer.label == truth for answer, truth in answers])
    assert 0.6 < accuracy < 0.9
    assert np.mean([answer.probabilities[answer.label] for answer, _ in answers]) == pytest.approx(accuracy, abs=0.05)
    assert np.mean([truth in answer.candidates for answer, truth in answers]) == pytest.approx(0.9, abs=0.04)


def test_one_word_gives_the_priors_even_if_it_is_a_habit(model):
    assert max(model.predict("possibility", model="joined").probabilities.values()) == pytest.approx(1 / 3)
