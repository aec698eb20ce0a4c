from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sklearn_metrics

from firstlang.models.calibration.combiners import log_softmax
from firstlang.models.sample import Sample
from firstlang.training.data.corpus import Document
from firstlang.training.data.loading import CorpusOptions, load_corpus
from firstlang.training.data.splitting import assign_folds, splits_of
from firstlang.training.ensemble import calibration
from firstlang.training.ensemble.assembly import fit_bundle, fit_members
from firstlang.training.evaluation import metrics
from firstlang.training.features.matrices import build_features
from firstlang.training.features.training_set import People, of_documents
from firstlang.training.recipe import Recipe
from firstlang.training.run import Run
from tests.conftest import ALL_INPUTS
from tests.invented import people, write_csv

RNG = np.random.default_rng(0)
TARGETS = np.arange(90) % 3


def test_saved_members_score_like_the_fitted_ones(tmp_path):
    corpus = load_corpus([write_csv(tmp_path / "c.csv", people(10, ALL_INPUTS))], CorpusOptions())
    models = {name: {} for name in ("baseline", "early", "vote", "joined", "stack")}
    run = Run(Recipe(name="t", models=models, spaces=("rchar3", "bow2"), svm_spaces=("rchar3", "pos1")))
    (cohort,) = fit_members(corpus, run).cohorts
    names, first = tuple(cohort.fitted), cohort.data.samples[0]
    matrices = build_features({b for fit in cohort.fitted.values() for b in fit.weights}, cohort.data, run).matrices
    group = cohort.group(names)
    for row, (name, fit) in enumerate(cohort.fitted.items()):
        expected = sum(matrices[block][:1] @ weights for block, weights in fit.weights.items()) + fit.member.bias
        np.testing.assert_allclose(group.scores(first, (name,)), expected, atol=3e-3)
        np.testing.assert_allclose(group.scores(first, names)[row], expected[0], atol=3e-3)


def test_gaussian_calibration_is_bayes_rule():
    scores = np.array([1.0, 3, -2, 0, -2, 0])
    fitted = calibration.fit_gaussians(np.c_[scores, -scores][:, None], np.array([0, 0, 1, 1, 1, 1]))
    odds = (2 * stats.norm.pdf(0.7, 2, 1)) / (4 * stats.norm.pdf(0.7, -1, 1))
    assert fitted.slopes[0][0] * 0.7 + fitted.intercepts[0][0] == pytest.approx(np.log(odds), abs=1e-3)


@given(st.integers(0, 1000))
def test_a_higher_score_is_never_less_probable(seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(30, 1, 3)) * rng.uniform(0.1, 5, (30, 1, 1))
    rising = np.c_[np.linspace(-30, 30, 50), np.zeros((50, 2))][:, None]
    log_p = calibration.fit_gaussians(scores, TARGETS[:30]).log_probabilities(rising)[:, 0]
    assert (np.diff(log_p) >= -1e-12).all()


def test_the_softmax_layer_finds_the_true_weights_and_none_is_negative():
    scores = RNG.normal(size=(4000, 3, 4))
    logits = np.array([2, 0.5, -1e-3]) @ scores + [1, 0, 0, -1]
    layer = calibration.fit_softmax(scores, (logits + RNG.gumbel(size=logits.shape)).argmax(axis=1))
    np.testing.assert_allclose(layer.weights, [2, 0.5, 0], atol=0.12)
    np.testing.assert_allclose(log_softmax(np.array(layer.offsets)), log_softmax(np.array([1, 0, 0, -1])), atol=0.15)
    assert min(layer.weights) >= 0


def test_the_conformal_threshold_by_hand():
    assert calibration.conformal_threshold(np.arange(1, 20) / 100) == 0.02
    assert calibration.conformal_threshold(np.array([0.5] * 8)) == 0


def test_per_label_coverage_has_a_threshold_for_each(tmp_path):
    corpus = load_corpus([write_csv(tmp_path / "c.csv", people(20, habit=0.04))], CorpusOptions())
    recipe = Recipe(name="t", models={"joined": {}}, spaces=("bow1",))
    fits = (fit_bundle(corpus, Run(recipe.model_copy(update={"coverage": c}))) for c in ("overall", "per_label"))
    assert [len(set(bundle.tracks["essay"].models["joined"].thresholds)) for bundle in fits] == [1, 3]


def test_figures_equal_scikit_learns():
    probabilities = RNG.dirichlet(np.ones(3), 90)
    ours = metrics.figures(probabilities, probabilities > 0.2, TARGETS)
    assert ours.macro_f1 == pytest.approx(
        sklearn_metrics.f1_score(TARGETS, probabilities.argmax(axis=1), average="macro")
    )
    assert ours.log_loss == pytest.approx(sklearn_metrics.log_loss(TARGETS, probabilities))
    always_wrong = np.tile([0.8, 0.2], (20, 1))
    assert metrics.figures(always_wrong, always_wrong > 0.5, np.ones(20, int)).calibration_error == pytest.approx(0.8)


@given(
    st.lists(st.tuples(st.integers(0, 40), st.integers(0, 200), st.integers(0, 3)), min_size=30, max_size=60),
    st.booleans(),
)
def test_no_author_duplicate_or_group_is_on_both_sides(rows, grouped):
    documents = [
        Document(
            str(i),
            "",
            "AB"[i % 2],
            Sample(f"Text {text}" + " " * (i % 2)),
            f"a{author}",
            group=f"g{group}" if grouped else None,
        )
        for i, (author, text, group) in enumerate(rows)
    ]
    splits = splits_of(documents, assign_folds(documents, 5, 0))
    assert sorted(np.concatenate([split.held for split in splits])) == list(range(len(rows)))
    several_groups = grouped and len({group for *_, group in rows}) > 1
    for split in splits:
        for key in range(3 if several_groups else 2):
            assert not {rows[i][key] for i in split.train} & {rows[i][key] for i in split.held}


def test_inner_folds_keep_an_author_and_the_shortened_copies_together():
    documents = [Document(p["id"], "", p["l1"], Sample(p["text"])) for p in people(10)]
    documents = [replace(document, author=f"a{i // 3}") for i, document in enumerate(documents)]
    rows = of_documents(
        People(documents, (), np.arange(30) % 3), ("text",), Run(Recipe(name="t", models={"joined": {}}))
    )
    assert len(rows.samples) == 60
    for split in rows.splits:
        assert not set(rows.document[split.train] // 3) & set(rows.document[split.held] // 3)
