"""An SVM, a ridge or any other member that is linear in the n-grams and the vector."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np

from firstlang.models.members.member import Member
from firstlang.models.members.names import Block, BlockName
from firstlang.models.preparation import PreparedSample


@dataclass(frozen=True)
class LinearMember(Member):
    """Its weights lie in the group's tables, so that one look-up of an n-gram serves all such members."""

    kind: ClassVar[str] = "linear"

    bias: tuple[float, ...]
    columns: dict[BlockName, int] = field(default_factory=dict)

    def scores(self, sample: PreparedSample) -> np.ndarray:
        return self._bias

    def lookups(self) -> Mapping[Block, int]:
        return self.columns

    @cached_property
    def _bias(self) -> np.ndarray:
        return np.array(self.bias)
