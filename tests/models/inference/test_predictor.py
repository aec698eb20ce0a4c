from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstlang.models.bundle.storage import load_bundle
from firstlang.models.calibration.combiners import Gaussians, Vote
from firstlang.models.calibration.uncertainty import candidates
from firstlang.models.errors import InputError
from firstlang.models.inference.explaining import LINEAR, delete, explain
from firstlang.models.inference.options import Options
from firstlang.models.inference.predictor import Predictor
from firstlang.models.sample import Sample
from tests.conftest import trained
from tests.invented import DIMENSION, HABITS, LABELS, essay, people, vector

JOINED = 'spaces = ["rchar3", "bow1"]\n[models.joined]'
THREE_VOTERS = Gaussians(((1.0,) * 3,) * 3, ((0.0,) * 3,) * 3)


def sample_of(person, *inputs):
    return Sample(person["text"], person["transcript"], np.array(person["ivector"])).only(inputs)


def codes(prediction):
    return [warning.code for warning in prediction.warnings]


@given(st.text(min_size=1), st.sampled_from(["baseline", "single", "vote", "joined", "stack"]))
def test_any_text_gets_a_distribution_or_a_refusal(paired, text, model):
    try:
        answer = Predictor(paired).predict(Sample(text), Options(model))
    except InputError:
        assert not any(character.isalnum() for character in text)
        return
    values = list(answer.probabilities.values())
    assert sum(values) == pytest.approx(1)
    assert values == sorted(values, reverse=True)
    assert answer.label == answer.candidates[0] == next(iter(answer.probabilities))


def test_every_model_of_every_track_learns_the_habits(paired):
    strangers = people(15, ("text", "transcript", "ivector"), seed=5)
    for track, inputs in {
        "essay": ["text"],
        "speech": ["transcript", "ivector"],
        "fusion": list(strangers[0])[2:],
    }.items():
        for model in paired.tracks[track].models:
            labels = [Predictor(paired).predict(sample_of(p, *inputs), Options(model)).label for p in strangers]
            assert np.mean([label == p["l1"] for label, p in zip(labels, strangers, strict=True)]) > 0.75, (
                track,
                model,
            )


def test_a_vote_keeps_the_plurality_winner_against_a_surer_voter():
    scores = np.array([[0.1, 0, -9], [0.1, 0, -9], [-9, 9, -9]])
    assert Vote(THREE_VOTERS, False, 1).log_probabilities(scores).argmax() == 0


def test_languages_apply_before_the_votes_are_cast():
    scores = np.array([[5, 1, 0.9], [5, 1, 0.9], [0, -5, 5]])
    assert Vote(THREE_VOTERS, False, 1).log_probabilities(scores)[1:].argmax() == 1
    assert Vote(THREE_VOTERS, False, 1).log_probabilities(scores, np.array([False, True, True])).argmax() == 1


def test_priors_rescale_the_probabilities(paired, stranger):
    sample, weights = sample_of(stranger, "text"), {"German": 8, "polish": 1, "Spanish": 1}
    plain = Predictor(paired).predict(sample).probabilities
    tilted = Predictor(paired).predict(sample, Options(priors=weights)).probabilities
    assert tilted["German"] / tilted["Polish"] == pytest.approx(8 * plain["German"] / plain["Polish"])


def test_priors_that_omit_a_label_say_so(paired, stranger):
    answer = Predictor(paired).predict(sample_of(stranger, "text"), Options(priors={"German": 1, "Spanish": 1}))
    assert answer.probabilities["Polish"] == 0
    assert "Polish" not in answer.candidates
    assert codes(answer) == ["partial_priors"]


def test_candidates_without_a_threshold_are_the_top_nine_tenths():
    assert candidates(np.array([0.05, 0.6, 0.25, 0.1]), None).tolist() == [False, True, True, True]
    assert candidates(np.array([0.4, 0.6]), np.array([0.9, 0.9])).tolist() == [False, True]


@pytest.mark.parametrize("other", [True, False])
def test_product_multiplies_ratios_and_lends_others(tmp_path, stranger, other):
    speakers = people(14, ["ivector"], ("Polish", "Turkish", "Spanish"), seed=1)
    speakers = [{**p, "l1": "Other"} if other and p["l1"] == "Spanish" else p for p in speakers]
    predictor = Predictor(
        load_bundle(trained(tmp_path, people(12) + people(9, labels=("German",), seed=3), speakers, recipe=JOINED))
    )
    text, voice = (
        predictor.predict(sample_of(stranger, name), Options(priors="uniform")).probabilities
        for name in ("text", "ivector")
    )
    answer = predictor.predict(sample_of(stranger, "text", "ivector"))

    # Under uniform priors, a probability is the likelihood ratio up to a constant.
    assert answer.probabilities["Polish"] / answer.probabilities["Spanish"] == pytest.approx(
        text["Polish"] * voice["Polish"] / (text["Spanish"] * voice["Other" if other else "Spanish"])
    )
    if other:
        assert answer.probabilities["German"] / answer.probabilities["Spanish"] == pytest.approx(
            text["German"] / text["Spanish"]
        )
    assert set(answer.probabilities) == set(text) | set(voice)
    assert (answer.model, answer.track) == ("product", "fusion")
    assert codes(answer) == ["unknown_labels"] * (1 if other else 2) + ["unpaired_fusion"]


def test_paired_people_calibrate_the_product(paired, stranger):
    answer = Predictor(paired).predict(sample_of(stranger, "text", "ivector"))
    assert (answer.model, answer.label, codes(answer)) == ("product", "Polish", [])
    assert Predictor(paired).predict(sample_of(stranger, "text", "transcript", "ivector")).model != "product"


def test_a_vectors_scale_changes_nothing(paired, stranger):
    sample = sample_of(stranger, "transcript", "ivector")
    scaled = replace(sample, ivector=sample.ivector * 1e30)
    assert Predictor(paired).predict(scaled).probabilities == pytest.approx(
        Predictor(paired).predict(sample).probabilities, abs=1e-5
    )


@given(st.sampled_from(["constant", "uniform", "gaussian", "ramp"]), st.integers(-20, 20), st.integers(0, 99))
def test_a_made_up_vector_has_no_effect(paired, stranger, kind, exponent, seed):
    rng = np.random.default_rng(seed)
    made_up = {"constant": np.ones, "uniform": rng.random, "gaussian": rng.standard_normal, "ramp": np.arange}[kind]
    answer = Predictor(paired).predict(Sample(stranger["text"], ivector=made_up(DIMENSION) * 10.0**exponent))
    assert (codes(answer), answer.inputs_used) == (["unfamiliar_vector"], ["text"])
    assert answer.probabilities == Predictor(paired).predict(Sample(stranger["text"])).probabilities


def test_real_vectors_pass_the_guard(paired):
    rng, guard = np.random.default_rng(1), paired.vectors.guard
    vectors = np.array([vector(label, rng) for label in LABELS * 100])
    assert np.mean([guard.is_unfamiliar(v / np.linalg.norm(v)) for v in vectors]) < 0.02


def test_explain_points_at_the_habit_in_the_text_as_sent(paired):
    plain = essay("Polish", np.random.default_rng(3), habit=0)
    text = f"\ufeff  😀 “{plain}”\r\n\r\nSuch possibility develop whole. {plain}"
    answer = Predictor(paired).predict(Sample(text), Options("joined", explain=True))
    best = answer.explanation[0]
    assert answer.label == "Polish"
    assert any(word in best.text for word in HABITS["Polish"])
    assert all(text[passage.start : passage.end] == passage.text for passage in answer.explanation)
    without = Predictor(paired).predict(Sample(delete(text, best.start, best.end)), Options("joined"))
    assert best.effect == pytest.approx(answer.probabilities["Polish"] - without.probabilities["Polish"])


def test_explains_work_is_capped():
    scored = []
    explain("text", "word " * 20_000, 100_000, 0.5, lambda text: scored.append(len(text)) or 0.4, LINEAR)
    assert 0 < sum(scored) <= LINEAR.characters


def test_masking_and_cutting_apply_in_serving(tmp_path, stranger):
    predictor = Predictor(
        load_bundle(trained(tmp_path, people(12), recipe=f"mask_names = true\ncut = {{text = 250}}\n{JOINED}"))
    )
    one, other = (
        predictor.predict(Sample(f"We go to {city} {stranger['text']} {city}")) for city in ("Berlin", "Warsaw")
    )
    assert one.probabilities == other.probabilities
    assert codes(one) == ["text_cut"]
