"""Choosing the voters, after Goutte and Léger (2017). `probabilities` is (rows, candidates, labels)."""

from dataclasses import dataclass

import numpy as np

from firstlang.models.calibration.combiners import ballots, tie_break


@dataclass(frozen=True)
class Electorate:
    """Candidates' ballots on some judged rows."""

    ballots: np.ndarray  # (candidates, rows, labels)
    leanings: np.ndarray  # the same shape; their mean breaks ties
    targets: np.ndarray

    @classmethod
    def of(cls, probabilities: np.ndarray, targets: np.ndarray, weighted: bool) -> "Electorate":
        by_candidate = np.ascontiguousarray(probabilities.transpose(1, 0, 2))
        return cls(ballots(by_candidate, weighted), tie_break(weighted) * by_candidate, targets)

    def on(self, rows: np.ndarray) -> "Electorate":
        return Electorate(self.ballots[:, rows], self.leanings[:, rows], self.targets[rows])

    def accuracies_with(self, voters: list[int], newcomers: list[int]) -> list[float]:
        """Of the vote of `voters` and one more, for each newcomer."""
        size = len(voters) + 1
        tally = self.ballots[voters].sum(axis=0) + self.leanings[voters].sum(axis=0) / size
        winners = ((tally + self.ballots[n] + self.leanings[n] / size).argmax(axis=1) for n in newcomers)
        return [float((winner == self.targets).mean()) for winner in winners]

    def accuracy_by_size(self, order: list[int]) -> list[float]:
        return [self.accuracies_with(order[:size], [newcomer])[0] for size, newcomer in enumerate(order)]


@dataclass(frozen=True)
class Selection:
    order: list[int]
    accuracies: list[float]
    size: int


def ranked_order(electorate: Electorate) -> list[int]:
    alone = electorate.accuracies_with([], list(range(len(electorate.ballots))))
    return np.argsort(-np.array(alone), kind="stable").tolist()


def greedy_order(electorate: Electorate) -> list[int]:
    """Start from the best, then keep adding whichever candidate makes the best vote, until none is left."""
    remaining = ranked_order(electorate)
    order = [remaining.pop(0)]
    while remaining:
        best = int(np.argmax(electorate.accuracies_with(order, remaining)))
        order.append(remaining.pop(best))
    return order


def best_size(accuracies: list[float]) -> int:
    return int(np.argmax(accuracies)) + 1


def size_before_a_drop(accuracies: list[float]) -> int:
    drops = np.flatnonzero(np.diff(accuracies) < 0)
    return int(drops[0]) + 1 if len(drops) else len(accuracies)


def half_sampling(electorate: Electorate, order: str, ordering_half: np.ndarray) -> Selection:
    """The order from one half of the rows, and the size from the other."""
    voters = ORDERS[order](electorate.on(ordering_half))
    accuracies = electorate.on(~ordering_half).accuracy_by_size(voters)
    return Selection(voters, accuracies, best_size(accuracies))


def select(electorate: Electorate, order: str, size: str | int, first_half: np.ndarray) -> Selection:
    if size in ("half1", "half2"):
        return half_sampling(electorate, order, first_half if size == "half1" else ~first_half)
    voters = ORDERS[order](electorate)
    accuracies = electorate.accuracy_by_size(voters)
    if isinstance(size, int):
        return Selection(voters, accuracies, min(size, len(voters)))
    return Selection(voters, accuracies, (best_size if order == "greedy" else size_before_a_drop)(accuracies))


ORDERS = {"greedy": greedy_order, "ranked": ranked_order}
