import json
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import firstlang
from benchmarks.audio import encoded
from firstlang.models import pretrained
from firstlang.models.audio.decoding import RATE, decode
from firstlang.models.audio.transcribing import transcribe
from firstlang.models.inference.mix import estimate_mix
from firstlang.models.prediction import Prediction
from tests.conftest import ALL_INPUTS, ROOT, need_encoder
from tests.conftest import firstlang as command
from tests.invented import DIMENSION, LABELS, hum, people, write_csv

SPEECH = ROOT / "examples" / "speech.ogg"
SENTENCES = [f"{sentence}." for sentence in people(1, seed=2, habit=0.2)[1]["text"][:-1].split(". ")]


@pytest.fixture(scope="module")
def model(essay_folder):
    return firstlang.load(essay_folder)


def codes(answer):
    return [warning.code for warning in answer.warnings]


@given(st.lists(st.sampled_from(SENTENCES), max_size=8))
@settings(max_examples=10)
def test_messages_count_as_their_essay_and_repeats_count_once(model, repeats):
    assert model.predict_person([*SENTENCES, *(f" {text.upper()}" for text in repeats)]) == model.predict(
        " ".join(SENTENCES)
    )


def test_a_persons_passages_point_into_their_own_items_and_a_bad_item_is_named(model):
    rows = ["", *SENTENCES]
    answer = model.predict_person(rows, explain=True)
    assert answer.explanation
    assert all(rows[p.item][p.start : p.end] == p.text for p in answer.explanation)
    assert codes(answer) == ["unused_input"]


def test_several_vectors_join_and_a_made_up_one_is_left_out(paired_folder):
    model, vectors = (
        firstlang.load(paired_folder),
        [{"ivector": p["ivector"]} for p in people(4, ALL_INPUTS, ("Spanish",), 5)],
    )
    joined, with_junk = (model.predict_person(items) for items in (vectors, [*vectors, {"ivector": [1.0] * DIMENSION}]))
    assert (joined.label, codes(joined), codes(with_junk)) == ("Spanish", [], ["unfamiliar_vector"])
    assert joined.probabilities == with_junk.probabilities


@pytest.mark.parametrize(
    ("per", "files"),
    [("name", ("a/Anna.txt", "b/anna-2.md", "a/Ben.txt")), ("folder", ("Anna/1.txt", "Anna/2.txt", "Ben/1.txt"))],
)
def test_files_are_grouped_by_name_or_folder_and_get_a_row_each(essay_folder, model, tmp_path, per, files):
    texts = [" ".join(SENTENCES[:3]), " ".join(SENTENCES[3:]), f"<script> {people(1, habit=0.3)[0]['text']}"]
    for name, text in zip(files, texts, strict=True):
        (tmp_path / "class" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "class" / name).write_text(text)
    anna, ben = command(
        "predict", tmp_path / "class", "--per", per, "--bundle", essay_folder, "--report", tmp_path / "r.html"
    ).lines()
    assert [(x["id"], x["label"], len(x["items"])) for x in (anna, ben)] == [
        ("Anna", "Polish", 2),
        ("Ben", "German", 1),
    ]
    assert anna["probabilities"] == model.predict(" ".join(SENTENCES)).probabilities
    page = (tmp_path / "r.html").read_text()
    assert ("Anna" in page, "<mark" in page, "<script>" in page, "explanation" in anna) == (True, True, False, False)


def test_numbered_files_of_one_name_are_different_people(essay_folder, tmp_path):
    for number in (1, 2):
        (tmp_path / f"student_{number}.txt").write_text(SENTENCES[number])
    assert [x["id"] for x in command("predict", tmp_path, "--per", "name", "--bundle", essay_folder).lines()] == [
        "student_1",
        "student_2",
    ]
    assert 'no column "pupil"' in command("predict", tmp_path, "--per", "pupil", "--bundle", essay_folder).err


def test_evaluate_gives_figures_by_person(essay_folder):
    rows = [{**row, "author": f"{row['l1']}{i // 12}"} for i, row in enumerate(people(24, seed=6, habit=0.02))]
    essay = firstlang.evaluate(rows, bundle=essay_folder, audit=False)["tracks"]["essay"]
    assert essay["by_person"]["documents"] == 18
    assert essay["by_person"]["models"]["joined"]["accuracy"] > essay["models"]["joined"]["accuracy"] + 0.1


def test_mix_undoes_the_bias_of_a_weak_model(paired):
    """A calibrated model whose signal is one deviation, on a skewed group."""
    rng, truth = np.random.default_rng(0), np.array([0.7, 0.25, 0.05])
    signals = np.eye(3)[rng.choice(3, 1500, p=truth)] + rng.normal(size=(1500, 3))
    probabilities = np.exp(signals) / np.exp(signals).sum(axis=1, keepdims=True)
    answers = [
        Prediction("essay", "", "", [], "", dict(zip(LABELS, row, strict=True)), [], [], {}) for row in probabilities
    ]
    large, small = (estimate_mix(answers[:size], paired) for size in (1500, 20))
    assert np.bincount(probabilities.argmax(axis=1))[0] / 1500 < 0.56
    assert [large.shares[label].estimate for label in LABELS] == pytest.approx(truth, abs=0.04)
    assert all(large.shares[x].low < share < large.shares[x].high for x, share in zip(LABELS, truth, strict=True))
    widths = [found.shares["German"].high - found.shares["German"].low for found in (large, small)]
    assert 0.15 < widths[0] < widths[1]  # sampling alone would give under 0.1
    assert (codes(large), codes(small)) == ([], ["small_group"])


def test_mix_counts_people_and_says_when_they_are_unlike_the_corpus(essay_folder, model, tmp_path):
    rows = people(30, labels=("Polish",), seed=3) + people(10, labels=("German",), seed=4)
    rows = [{"pupil": row["id"], "text": half} for row in rows for half in (row["text"][:150], row["text"][150:])]
    (found,) = command("mix", write_csv(tmp_path / "g.csv", rows), "--bundle", essay_folder, "--json").lines()
    assert found == json.loads(json.dumps(model.mix(rows, per="pupil").as_dict()))
    assert (found["people"], found["shares"]["Polish"]["estimate"]) == (40, pytest.approx(0.75, abs=0.08))
    foreign = [f"Ceci est un texte qui ne ressemble guère aux autres, numéro {number}." for number in range(40)]
    assert "unfamiliar_group" in codes(model.mix(foreign))


def test_adapting_adds_a_language_keeps_the_rest_and_stands_alone(paired_folder, tmp_path, stranger):
    base = shutil.copytree(paired_folder, tmp_path / "base")
    table = write_csv(tmp_path / "few.csv", people(6, labels=("Turkish", "Polish"), seed=3, habit=0.2))
    outcome = command("adapt", table, "--bundle", base, "--out", tmp_path / "ours")
    before, after = (
        float(line.split()[1]) for line in outcome.out.splitlines() if line.split()[:1] in (["Before"], ["After"])
    )
    assert before <= 0.5 < 0.8 < after
    assert "would replace the" in command("adapt", table, "--bundle", base, "--out", base).err
    shutil.rmtree(base)

    ours, rows = firstlang.load(tmp_path / "ours"), people(5, labels=(*LABELS, "Turkish"), seed=9, habit=0.2)
    assert np.mean([a.label == row["l1"] for a, row in zip(ours.predict_many(rows), rows, strict=True)]) > 0.85
    assert (ours.predict(**stranger).model, ours.predict(**stranger).label) == ("product", "Polish")
    assert "Adapted from the bundle default-" in (tmp_path / "ours" / "README.md").read_text()


@pytest.mark.parametrize(
    ("rows", "message"), [(people(2), "3 people"), (people(5, labels=("Polish",)), "two languages")]
)
def test_adapting_says_what_is_too_little(model, rows, message):
    with pytest.raises(firstlang.FirstlangError, match=message):
        model.adapt(rows)


def test_a_recording_gives_its_words_and_both_answer():
    need_encoder(pretrained.WHISPER)
    (answer,) = command("predict", SPEECH, "--transcribe", "--explain").lines()
    assert (answer["inputs_used"], len(answer["transcript"].split()) > 20) == (["transcript", "audio"], True)
    assert all(answer["transcript"][p["start"] : p["end"]] == p["text"] for p in answer["explanation"])
    assert {"machine_transcript", "unexplained_audio"} <= {warning["code"] for warning in answer["warnings"]}


def test_no_words_are_invented_for_silence_or_noise():
    need_encoder(pretrained.WHISPER)
    rng = np.random.default_rng(0)
    bursts = rng.normal(size=6 * RATE) * (np.arange(6 * RATE) // 2000 % 2 + 0.01)
    sounds = (np.zeros(5 * RATE), 0.1 * bursts, hum("Polish", rng, 5))
    assert [transcribe(decode(encoded(sound, "wav", "pcm_s16le"))) for sound in sounds] == [""] * 3
