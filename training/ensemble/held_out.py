"""Members' out-of-fold scores, on which every choice and calibrator rests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from firstlang.training.ensemble.cohort import Cohort

RARE = 20  # texts; a label with fewer weighs less than the others, since it is noisy


@dataclass(frozen=True)
class HeldOut:
    members: tuple[str, ...]
    rows: np.ndarray
    scores: np.ndarray  # (rows, members, labels)
    targets: np.ndarray
    is_whole: np.ndarray  # the other rows are shortened copies
    sources: np.ndarray

    @classmethod
    def of_members(cls, cohort: Cohort, members: tuple[str, ...]) -> "HeldOut":
        """On the rows that all of them scored."""
        data, scores = cohort.data, np.stack([cohort.fitted[name].held_scores for name in members], axis=1)
        rows = data.held
        held = cls(
            members, rows, scores, data.targets[rows], data.whole[rows], data.people.sources[data.document[rows]]
        )
        return held.where(np.isfinite(scores).all(axis=(1, 2)))

    @property
    def whole(self) -> "HeldOut":
        return self.where(self.is_whole)

    def where(self, kept: np.ndarray) -> "HeldOut":
        arrays = (self.rows, self.scores, self.targets, self.is_whole, self.sources)
        return HeldOut(self.members, *(array[kept] for array in arrays))

    def of(self, places: Sequence[int]) -> "HeldOut":
        return replace(self, members=tuple(self.members[i] for i in places), scores=self.scores[:, places])

    def labels_alike(self) -> np.ndarray:
        """The rows' places, repeated so that each label weighs about the same."""
        counts = np.bincount(self.targets[self.is_whole], minlength=self.scores.shape[2]) + RARE
        return np.repeat(np.arange(len(self.rows)), np.round(counts.max() / counts).astype(int)[self.targets])
