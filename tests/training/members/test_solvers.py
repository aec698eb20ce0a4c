from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.svm import SVC, LinearSVC

from firstlang.training.data.splitting import Split
from firstlang.training.members.solvers import descent, kernel
from firstlang.training.members.solvers.job import Job
from firstlang.training.members.solvers.running import solve
from firstlang.training.threads import in_threads

RNG = np.random.default_rng(0)
TARGETS = np.arange(90) % 3
WORDS = sparse.random(90, 60, density=np.float32(0.12), random_state=0, format="csr", dtype=np.float32)
VECTORS = (0.3 * RNG.normal(size=(90, 4)) + 0.4 * np.eye(4)[TARGETS]).astype(np.float32)
JOINED = np.c_[WORDS.toarray(), VECTORS]
TRAIN, HELD = np.arange(70), np.arange(70, 90)
SPLITS = [Split(TRAIN, HELD), Split(TRAIN, HELD[:0])]
JOB = Job("ridge", [(WORDS, 1), (VECTORS, 1)], TARGETS, 3, 80, np.ones(90, bool), SPLITS, 10, (0.3,), 0)
DESCENT, GRAM = 0, 1000
either_solver = pytest.mark.parametrize("gram_limit", [DESCENT, GRAM])


@pytest.fixture
def converged(monkeypatch):
    monkeypatch.setattr(descent, "TOLERANCES", dict.fromkeys(descent.TOLERANCES, 1e-4))


def scores(gram_limit, **changes):
    job = replace(JOB, **changes)
    outcome = solve(job, gram_limit)
    products = (matrix[HELD] @ w for (matrix, _), w in zip(job.blocks, outcome.weights.by_block, strict=True))
    np.testing.assert_allclose(sum(products) + outcome.weights.bias, outcome.held_scores[0], atol=1e-3)
    return outcome.held_scores[0]


def each_against_the_rest(svm):
    return np.array([svm.fit(JOINED[TRAIN], TARGETS[TRAIN] == k).decision_function(JOINED[HELD]) for k in range(3)]).T


@either_solver
def test_a_ridge_is_scikit_learns(converged, gram_limit):
    joined = np.c_[WORDS.toarray() * 0.25**0.5, VECTORS * 0.75**0.5]
    expected = Ridge(0.3).fit(joined[TRAIN], np.eye(3)[TARGETS[TRAIN]]).predict(joined[HELD])
    np.testing.assert_allclose(scores(gram_limit, blocks=[(WORDS, 0.25), (VECTORS, 0.75)]), expected, atol=1e-3)


@either_solver
def test_the_svms_have_the_papers_c_and_cost_and_a_free_bias(converged, gram_limit):
    svm = SVC(kernel="linear", C=1 / (JOINED[TRAIN] ** 2).sum(axis=1).mean(), class_weight={True: 10})
    np.testing.assert_allclose(scores(gram_limit, learner="svm"), each_against_the_rest(svm), atol=0.01)


def test_the_baseline_is_linear_svc():
    np.testing.assert_allclose(scores(GRAM, learner="baseline"), each_against_the_rest(LinearSVC()), atol=2e-3)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(labels=st.integers(1, 40), widths=st.lists(st.integers(1, 80), min_size=1, max_size=4), seed=st.integers(0, 99))
def test_descent_stops_near_the_exact_ridge_for_any_shape(labels, widths, seed):
    rng = np.random.default_rng(seed)
    blocks = [(sparse.random(90, w, 0.1, "csr", np.float32, rng), rng.uniform(0.1, 1)) for w in widths]
    job = {"blocks": blocks, "labels": labels, "wanted": rng.normal(2, 1, (90, labels)).astype(np.float32)}
    assert np.sqrt(np.mean((scores(DESCENT, **job) - scores(GRAM, **job)) ** 2)) < 0.05


@either_solver
@pytest.mark.parametrize(
    ("blocks", "best"),
    [(JOB.blocks, 1000), ([(VECTORS * np.float32([1, 1, 1, 10]), 1)], 0.3)],
    ids=["many columns of noise", "one loud column of noise"],
)
def test_the_held_rows_choose_the_penalty(gram_limit, blocks, best):
    chosen = scores(gram_limit, blocks=blocks, penalties=(0.3, 1000))
    np.testing.assert_array_equal(chosen, scores(gram_limit, blocks=blocks, penalties=(best,)))


@either_solver
def test_an_svm_never_favours_a_label_that_its_fold_lacks(gram_limit):
    np.testing.assert_allclose(scores(gram_limit, learner="svm", labels=4)[:, 3], -1, atol=1e-6)


@pytest.mark.parametrize("learner", ["ridge", "svm", "baseline"])
def test_a_folds_scores_owe_nothing_to_its_held_labels(learner):
    splits = [Split(np.arange(10, 80), np.arange(10)), *SPLITS]
    relabelled = np.r_[TARGETS[TRAIN], np.zeros(20, int)]
    jobs = [replace(JOB, learner=learner, splits=splits, targets=targets) for targets in (TARGETS, relabelled)]
    np.testing.assert_array_equal(*(solve(job, DESCENT).held_scores[1] for job in jobs))


def test_a_seed_repeats_a_fit_whatever_runs_beside_it():
    fits = in_threads("fitting", lambda seed: scores(DESCENT, learner="svm", seed=seed), [0, 1] * 4, jobs=4)
    assert [np.array_equal(fit, fits[0]) for fit in fits] == [True, False] * 4


@pytest.mark.parametrize("tile", [7, 1024])
def test_the_gram_matrix_is_the_plain_product(monkeypatch, tile):
    monkeypatch.setattr(kernel, "TILE", tile)
    expected = 0.5 * (WORDS @ WORDS[:70].T).toarray() + 2 * VECTORS @ VECTORS[:70].T
    np.testing.assert_allclose(kernel.gram_matrix([(WORDS, 0.5), (VECTORS, 2)], 70), expected, atol=1e-5)
