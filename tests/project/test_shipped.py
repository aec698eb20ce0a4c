"""What the two shipped bundles promise."""

import json

import numpy as np
import pytest

import firstlang
from firstlang.models.bundle.storage import SHIPPED, load_bundle
from tests.conftest import ROOT

ESSAY = (ROOT / "examples" / "essay.txt").read_text()
RELEASED_LABELS = {
    "essay": "English German Greek Hungarian Italian Polish Portuguese Spanish Other",
    "transcript": "Dutch English French German Italian Spanish Other",
    "ivector": "Arabic Chinese Dutch English French Korean Portuguese Russian Spanish Other",
}
RELEASED_MODELS = {"baseline", "single", "vote", "joined", "stack", "gated"}


@pytest.fixture(scope="module", params=SHIPPED)
def model(request):
    return firstlang.load(request.param)


def test_together_they_are_under_70_mb():
    assert sum(file.stat().st_size for folder in SHIPPED.values() for file in folder.iterdir()) < 70_000_000


def test_the_starter_keeps_its_released_labels_models_and_extractor():
    bundle = load_bundle(None)
    assert all(set(labels.split()) <= set(bundle.tracks[track].labels) for track, labels in RELEASED_LABELS.items())
    assert [set(track.models) for track in bundle.tracks.values()] == [RELEASED_MODELS, RELEASED_MODELS, {"joined"}]
    assert bundle.vectors.extractor == "whisper-base-pca-b379b9a5"


def test_a_vector_that_the_released_starter_gave_out_fuses_across_the_labels():
    request = json.loads((ROOT / "examples" / "fusion.json").read_text())
    answer = firstlang.load().predict(**request)
    assert (answer.inputs_used, len(answer.probabilities)) == (["text", "ivector"], 21)


def test_the_example_gets_its_writers_language_and_reasons(model):
    answer = model.predict(ESSAY, explain=True)
    assert (answer.label, answer.warnings, len(answer.probabilities)) == ("Polish", [], 21)
    assert answer.explanation[0].effect > 0.01


@pytest.mark.parametrize("word", ["that", "informations", "beople", "!"])
def test_one_word_repeated_gets_the_uniform_priors(model, word):
    assert max(model.predict(f"{word} " * 200).probabilities.values()) == pytest.approx(1 / 21)


def test_open_is_essays_only_and_its_card_says_what_is_from_real_people():
    card = (SHIPPED["open"] / "README.md").read_text()
    assert list(load_bundle(SHIPPED["open"]).tracks) == ["essay"]
    assert all(words in card for words in ("Apache-2.0", "model-written", "constants", "ZAEBUC", "Not checked"))


def test_open_knows_real_learners(data):
    """A floor against a broken build. Its constants were measured on these, so this is no figure."""
    essay = firstlang.evaluate(data / "pelic-sample/essays.csv", bundle="open", audit=False)["tracks"]["essay"]
    languages = essay["models"]["stack"]["languages"]
    assert np.mean([languages[label]["recall"] for label in ("Arabic", "Chinese", "Japanese", "Korean")]) > 0.25
