import numpy as np

from firstlang.training.ensemble.voting import Electorate, greedy_order, ranked_order, select

# The true label is always 0. Each voter's probability for it, on six documents:
VOTERS = [
    [0.9, 0.9, 0.9, 0.9, 0.4, 0.4],  # A: right on 4
    [0.8, 0.8, 0.8, 0.4, 0.1, 0.1],  # B: right on 3, all of them A's
    [0.4, 0.4, 0.4, 0.4, 0.9, 0.9],  # C: right on the 2 that A misses, and sure of them
]
A, B, C = range(3)
HALF = np.array([True, True, True, True, False, False])


def electorate(weighted=False):
    first = np.array(VOTERS).T
    return Electorate.of(np.stack([first, 1 - first], axis=2), np.zeros(6, int), weighted)


def test_ranked_order_is_by_own_accuracy():
    assert ranked_order(electorate()) == [A, B, C]


def test_greedy_order_takes_the_voter_that_helps():
    # A with B gets documents 1 to 4. A with C ties on all six, and the surer voter is right on each.
    assert greedy_order(electorate()) == [A, C, B]


def test_sizes():
    # With all three, B decides: right on 1 to 3 only.
    best = select(electorate(), "greedy", "best", HALF)
    assert (best.accuracies, best.size) == ([4 / 6, 1, 3 / 6], 2)
    assert select(electorate(), "greedy", 10, HALF).size == 3
    ranked = select(electorate(), "ranked", "best", HALF)
    assert (ranked.accuracies, ranked.size) == ([4 / 6, 4 / 6, 3 / 6], 2)


def test_half_sampling_orders_on_one_half_and_sizes_on_the_other():
    first, second = (select(electorate(), "greedy", size, HALF) for size in ("half1", "half2"))
    assert (first.order, first.accuracies, first.size) == ([A, B, C], [0, 0, 0], 1)
    assert (second.order, second.accuracies, second.size) == ([C, A, B], [0, 1, 3 / 4], 2)


def test_confidence_can_outweigh_a_majority():
    probabilities = np.array([[[0.95, 0.03, 0.02], [0.3, 0.4, 0.3], [0.3, 0.4, 0.3]]])
    accuracies = [
        Electorate.of(probabilities, np.zeros(1, int), w).accuracy_by_size([0, 1, 2])[-1] for w in (False, True)
    ]
    assert accuracies == [0, 1]
