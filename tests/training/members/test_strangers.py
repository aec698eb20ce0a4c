"""Naive Bayes, chunks and traces, and training across corpora."""

import numpy as np
import pytest
from sklearn.naive_bayes import MultinomialNB

import firstlang
from firstlang.models.bundle.storage import load_bundle
from firstlang.models.sample import Sample
from firstlang.training.members.bayes import balanced, log_shares
from firstlang.training.members.chunks import pieces
from tests.conftest import firstlang as command
from tests.conftest import trained
from tests.invented import HABITS, people, write_csv

STRANGERS = people(10, seed=8, habit=0.15)
SPACES = '[bayes.spaces]\n"token1.btc" = 1\n[chunks]\nwords = 20\nspaces = { "token1.btc" = 1 }\n'
ACROSS = (
    f'[sources]\ntrain_only = ["written"]\nothers_train = []\n{SPACES}[models.stack]\nmembers = ["bayes", "chunks"]\n'
)


def accuracy(model, rows, /, **options):
    return np.mean(
        [answer.label == row["l1"] for answer, row in zip(model.predict_many(rows, **options), rows, strict=True)]
    )


def real(source, labels, seed):
    """Unlike the training texts, all of these use German's habits too."""
    rows = people(12, labels=labels, seed=seed, habit=0.1)
    return [{**row, "source": source, "text": f"{row['text']} {' '.join(HABITS['German'][:3])}."} for row in rows]


WRITTEN = [{**row, "source": "written"} for row in people(20, habit=0.25)]
POOLED = (
    WRITTEN
    + real("one", ("Polish", "Spanish"), 1)
    + real("two", ("Spanish", "Polish"), 2)
    + real("three", ("Polish",), 3)
)


def recipe_at(folder, text):
    (folder / "r.toml").write_text(text)
    return folder / "r.toml"


def test_naive_bayes_is_scikit_learns_centred_over_the_labels():
    present, targets = np.random.default_rng(0).random((30, 12)) < 0.3, np.arange(30) % 3
    expected = MultinomialNB(alpha=0.3).fit(present, targets).feature_log_prob_.T
    np.testing.assert_allclose(
        log_shares(present.T @ balanced(targets, 3) + 0.3), expected - expected.mean(axis=1, keepdims=True), atol=1e-5
    )


def test_chunks_are_even_and_lose_no_word():
    assert pieces("a b c d e f g", 3) == ["a b c", "d e f g"]
    assert pieces("a", 50) == ["a"]


def test_each_new_member_learns_alone_and_explains(tmp_path):
    traces = [{"l1": label, "fragment": word} for label, words in HABITS.items() for word in words]
    write_csv(tmp_path / "mine.csv", traces)
    recipe = f'traces = "mine.csv"\n{SPACES}[models.bayes]\n[models.chunks]\n[models.traces]'
    model = firstlang.load(trained(tmp_path, people(15), recipe=recipe))
    for name in ("bayes", "chunks", "traces"):
        assert accuracy(model, STRANGERS, model=name) > 0.9
        best = model.predict(
            "We like the city. It is possibility. We go to school and make music.", model=name, explain=True
        )
        assert "possibility" in best.explanation[0].text


def test_a_trace_is_worth_its_idf_shared_over_the_root_of_the_length(tmp_path):
    write_csv(tmp_path / "t.csv", [{"l1": label, "fragment": "Zork it"} for label in ("german", "Polish", "Klingon")])
    bundle = load_bundle(trained(tmp_path, people(10), recipe='traces = "t.csv"\n[models.traces]'))
    sample = bundle.preparation.prepare(Sample("We zork it, we zork it again!"))
    assert bundle.groups["essay"].scores(sample, ("text:traces",))[0] == pytest.approx(
        np.log(30) / 3 * np.array([0.5, 0.5, 0]), abs=1e-3
    )


def test_normalising_on_held_out_corpora_mends_a_lean_that_needs_no_text_of_that_label(tmp_path):
    unseen = real("four", ("Polish", "Spanish"), 4)
    naive = firstlang.train(WRITTEN, recipe_at(tmp_path, ACROSS))
    across = firstlang.train(POOLED, recipe_at(tmp_path, ACROSS))
    assert accuracy(naive, unseen) < 0.75 < 0.9 < accuracy(across, unseen)
    assert across.predict("ok").probabilities == pytest.approx(dict.fromkeys(across.labels, 1 / 3))


def test_sources_that_only_calibrate_leave_no_weight_and_merging_changes_no_answer(tmp_path):
    marked = [{**row, "text": row["text"] + " Zorblat" * (row["source"] != "written")} for row in POOLED]
    apart, merged = (firstlang.train(marked, recipe_at(tmp_path, ACROSS + more)) for more in ("", "merge = true"))
    alone = firstlang.train(WRITTEN, recipe_at(tmp_path, ACROSS))
    np.testing.assert_allclose(*(m._bundle.groups["essay"].tables["text"].rows for m in (apart, alone)), atol=0.05)
    assert len(merged._bundle.groups["essay"].members) == 1
    for row in STRANGERS[:5]:
        assert merged.predict(row["text"]).probabilities == pytest.approx(
            apart.predict(row["text"]).probabilities, abs=0.01
        )


def test_grouping_by_source_holds_out_whole_corpora_and_never_those_that_only_train(tmp_path):
    report = firstlang.evaluate(POOLED, recipe_at(tmp_path, ACROSS), group_by="source", audit=False)
    sources = report["tracks"]["essay"]["models"]["stack"]["sources"]
    assert (report["method"], {name: own["documents"] for name, own in sources.items()}) == (
        "3 outer folds of whole groups",
        {"one": 24, "three": 12, "two": 24},
    )


def test_labels_that_follow_their_file_are_warned_of_and_centring_unlearns_the_file(tmp_path):
    def corpus(name, common, rare, seed):
        rows = people(20, labels=(common,), habit=0.05, seed=seed) + people(
            2, labels=(rare,), habit=0.05, seed=seed + 1
        )
        return write_csv(
            tmp_path / f"{name}.csv", [{**row, "text": f"{row['text']} On {name} topics."} for row in rows]
        )

    paths, recipe = (
        [corpus("travel", "Polish", "Spanish", 1), corpus("sport", "Spanish", "Polish", 3)],
        'spaces = ["bow1"]\n[models.joined]\n',
    )
    naive, centred = (
        firstlang.train(paths, recipe_at(tmp_path, recipe + more)) for more in ("", "[sources]\ncentre = true")
    )
    assert ["follow their source" in " ".join(model.warnings) for model in (naive, centred)] == [True, False]

    def lean(model):
        travel, sport = (
            model.predict(f"{people(1, habit=0)[0]['text']} On {x} topics.").probabilities for x in ("travel", "sport")
        )
        return travel["Polish"] - sport["Polish"]

    assert lean(naive) > 0.15 > 0 > lean(centred)


def test_the_model_written_corpus_is_never_a_test():
    for flags in (("--bundle", "starter"), ("--other-below", 200)):
        outcome = command("evaluate", "builtin:learners", *flags)
        assert (outcome.status, "model-written" in outcome.err.splitlines()[-1]) == (1, True)
