"""One calibrated model, with all that it needs to weigh a sample. A product has several."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from firstlang.models.bundle.contents import Bundle, Model, Track
from firstlang.models.members.group import MemberGroup
from firstlang.models.members.member import Member
from firstlang.models.preparation import PreparedSample
from firstlang.models.sample import TRACKS


@dataclass(frozen=True, eq=False)
class Factor:
    track_name: str
    name: str
    track: Track
    group: MemberGroup

    @classmethod
    def of(cls, bundle: Bundle, track: str, name: str) -> "Factor":
        return cls(track, name, bundle.tracks[track], bundle.groups[bundle.tracks[track].group])

    @cached_property
    def model(self) -> Model:
        return self.track.models[self.name]

    @cached_property
    def members(self) -> list[Member]:
        return [self.group.members[name] for name in self.model.members]

    def log_probabilities(self, sample: PreparedSample, allowed: np.ndarray | None = None) -> np.ndarray:
        return self.model.combiner.log_probabilities(self.group.scores(sample, self.model.members), allowed)

    def evidence(self, sample: PreparedSample, allowed: np.ndarray | None = None) -> np.ndarray:
        """alpha x log(p / corpus prior), where alpha grows with the input's length."""
        alpha = self.model.length.alpha(sample.length(TRACKS[self.track_name]))
        return alpha * (self.log_probabilities(sample, allowed) - self.track.log_prior)
