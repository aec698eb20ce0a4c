"""A whole new kind of member, in one file: it knows each label's mean word length."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from firstlang.models.arrays import Array
from firstlang.models.members.member import Member
from firstlang.training.members.learner import Fitted, Learner


def word_length(sample):
    return len(sample.texts["text"].string) / max(sample.texts["text"].words, 1)


@dataclass(frozen=True)
class ToyMember(Member):
    kind: ClassVar[str] = "toy"
    means: Array

    def scores(self, sample):
        return -np.abs(word_length(sample) - self.means)


class ToyLearner(Learner):
    name = "text:toy"

    def fit(self, data, features, run):
        lengths = np.array([word_length(sample) for sample in data.samples])

        def on(rows):
            return ToyMember(np.bincount(data.targets[rows], lengths[rows]) / np.bincount(data.targets[rows]))

        held = [on(split.train).scores(data.samples[row]) for split in data.splits for row in split.held]
        return Fitted(on(data.final), np.array(held))
