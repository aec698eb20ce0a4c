import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import f1_score

from firstlang.training.data.splitting import Split, balanced_folds
from firstlang.training.evaluation import metrics, statistics
from firstlang.training.evaluation.audit import from_clue, noise_limit
from firstlang.training.evaluation.statistics import Authors, mean


def test_the_paired_test_counts_authors_and_not_documents():
    right, wrong = mean(np.ones(40, bool)), mean(np.zeros(40, bool))
    assert Authors(np.arange(40)).difference(right, wrong).p < 0.001
    assert Authors(np.arange(40) // 20).difference(right, wrong).p == pytest.approx(0.5, abs=0.03)


def test_with_one_document_an_author_it_is_mcnemars_exact_test():
    ours, theirs = np.repeat([[1, 0, 1, 0], [0, 1, 1, 0]], [21, 10, 40, 29], axis=1).astype(bool)
    found = Authors(np.arange(100)).difference(mean(ours), mean(theirs))
    assert (found.difference, found.p) == (pytest.approx(0.11), pytest.approx(binomtest(21, 31).pvalue, abs=0.012))


@pytest.mark.parametrize("authors", [200, 3000])
def test_an_interval_is_as_wide_as_its_authors_make_it(authors):
    unit = np.repeat(np.arange(authors), 4)
    low, high = Authors(unit).interval(mean(unit % 2 == 0))
    assert high - low == pytest.approx(2 * 1.96 * 0.5 / authors**0.5, rel=0.1)


def test_all_right_is_still_in_doubt():
    exact = binomtest(20, 20).proportion_ci()
    assert Authors(np.arange(20)).interval(mean(np.ones(20, bool))) == pytest.approx([exact.low, 1])


@settings(max_examples=20)
@given(st.integers(0, 1000), st.integers(1, 40), st.integers(2, 6))
def test_a_measure_of_all_the_documents_is_the_figure(seed, documents, labels):
    rng = np.random.default_rng(seed)
    probabilities, targets = rng.dirichlet(np.ones(labels), documents), rng.integers(0, labels, documents)
    f1 = statistics.macro_f1(probabilities.argmax(axis=1), targets, labels)
    gap = statistics.calibration_error(probabilities, targets)
    assert f1.of(f1.tallies.sum(axis=0)) == pytest.approx(f1_score(targets, probabilities.argmax(1), average="macro"))
    expected = metrics.figures(probabilities, probabilities > 0, targets).calibration_error
    assert gap.of(gap.tallies.sum(axis=0)) == pytest.approx(expected)


@pytest.mark.parametrize(("authors", "texts", "labels"), [(40, 1, 2), (300, 1, 5), (60, 6, 3)])
def test_a_clue_that_tells_nothing_seldom_passes_the_noise_limit(authors, texts, labels):
    rng, unit, gains = np.random.default_rng(0), np.repeat(np.arange(authors), texts), []
    targets = (np.arange(authors) % labels)[unit]
    fold = balanced_folds(unit, targets, 5, 0)
    splits = [Split(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(5)]
    chance = from_clue(np.zeros(len(unit)), targets, splits)
    for _ in range(600):
        gaps = from_clue(rng.integers(0, 4, authors)[unit], targets, splits) - chance
        gains.append(gaps.mean() / max(noise_limit(gaps, unit), 1e-9))
    assert np.mean(np.array(gains) > 1) < 0.01
    assert np.mean(np.array(gains) > 0.5) > 0.01  # half the limit would not do
