"""What every kind of member does to be trained."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from firstlang.models.members.member import Member
from firstlang.models.members.names import Block
from firstlang.models.text.table import Vocabulary
from firstlang.training.features.matrices import Features
from firstlang.training.features.training_set import TrainingSet
from firstlang.training.run import Run


@dataclass(frozen=True)
class Fitted:
    member: Member  # fitted on the final rows
    held_scores: np.ndarray  # (held rows, labels), each from a fit without its fold; NaN for a row that it skips
    weights: dict[Block, np.ndarray] = field(default_factory=dict)  # a linear member's (features, labels)
    vocabularies: dict[Block, Vocabulary] = field(default_factory=dict)  # of its blocks that are not shared
    offsets: np.ndarray | None = None  # where set, a model of it alone adds these to a temperature and fits none


class Learner(Protocol):
    @property
    def name(self) -> str:
        """Its member's. Models that ask for the same name share one fit."""

    @property
    def blocks(self) -> tuple[Block, ...]:
        """The shared features that it reads."""
        return ()

    def fit(self, data: TrainingSet, features: Features, run: Run) -> Fitted | None:
        """None if the texts give it nothing to learn from."""
