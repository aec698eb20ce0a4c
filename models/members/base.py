"""Another bundle's model as a member, kept whole, so that an adapted bundle stands alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from firstlang.models.bundle.contents import Track
from firstlang.models.inference.factor import Factor
from firstlang.models.inference.product import lend
from firstlang.models.members.group import MemberGroup
from firstlang.models.members.member import Cost, Member
from firstlang.models.prediction import Notice
from firstlang.models.preparation import PreparedSample


@dataclass(frozen=True)
class BaseMember(Member):
    """Its scores are the evidence of the track's default model. A label that it lacks gets that of `Other`."""

    kind: ClassVar[str] = "base"

    labels: tuple[str, ...]
    track_name: str
    track: Track
    group: MemberGroup

    @property
    def cost(self) -> Cost:
        return max(member.cost for member in self._factor.members)

    def scores(self, sample: PreparedSample) -> np.ndarray:
        evidence = self._factor.evidence(sample)
        return lend(evidence - evidence.mean(), self.track.labels, self.labels)

    def notices(self, sample: PreparedSample) -> list[Notice]:
        return [notice for member in self._factor.members for notice in member.notices(sample)]

    @cached_property
    def _factor(self) -> Factor:
        return Factor(self.track_name, self.track.default, self.track, self.group)
