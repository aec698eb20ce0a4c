"""One calibrated model, with all that it needs to weigh a sample. A product has several."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firstlang.models.bundle.contents import Bundle, Model, Track
from firstlang.models.members.group import MemberGroup
from firstlang.models.members.member import Member
from firstlang.models.preparation import PreparedSample
from firstlang.models.sample import TEXT, TRACKS

ONE_CASE = 0.7  # of the evidence counts, for an essay whose own capitals are lost


@dataclass(frozen=True, eq=False)
class Factor:
    track_name: str
    name: str
    track: Track
    group: MemberGroup
    minds_case: bool = False

    @classmethod
    def of(cls, bundle: Bundle, track: str, name: str) -> "Factor":
        minds_case = TEXT in TRACKS[track] and TEXT in bundle.texts and bundle.texts[TEXT].cased
        return cls(track, name, bundle.tracks[track], bundle.groups[bundle.tracks[track].group], minds_case)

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
        length, curve = sample.length(TRACKS[self.track_name]), self.model.length
        alpha = 1.0 if length >= curve.full else curve.alpha(length)
        if sample.recased and self.minds_case:
            alpha = alpha * ONE_CASE
        return alpha * (self.log_probabilities(sample, allowed) - self.track.log_prior)
