"""The members that were trained on the same people, and the fused look-up that serves all their weights at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firstlang.models.arrays import Array
from firstlang.models.members.member import Member, StoredMember
from firstlang.models.members.names import VECTOR, Block
from firstlang.models.preparation import PreparedSample
from firstlang.models.text.table import WEIGHT_SCALE, NgramTable


@dataclass(frozen=True)
class _Plan:
    """The least work that gives some members' scores. A product is one column's weights times the features."""

    members: list[Member]
    wanted: dict[str, np.ndarray]  # input -> (spaces, 2), the range of columns to compute in each space
    reads_vector: bool
    products: np.ndarray  # places among all products, laid end to end: each table's, then the vector's
    scores: np.ndarray  # for each of those, the place among the (members x labels) scores that it adds to


@dataclass(frozen=True)
class MemberGroup:
    labels: int
    members: dict[str, StoredMember]
    tables: dict[str, NgramTable]  # by input
    vector_weights: Array | None = None  # (features, columns) float16, scaled like a table's weights

    def scores(self, sample: PreparedSample, names: tuple[str, ...]) -> np.ndarray:
        """(members, labels)."""
        plan = self._plans.get(names) or self._plans.setdefault(names, self._plan(names))
        products = [self.tables[input].score(sample.texts[input], wanted) for input, wanted in plan.wanted.items()]
        if plan.reads_vector:
            products.append(np.asarray(sample.vector) @ np.asarray(self.vector_weights) / WEIGHT_SCALE)
        scores = np.array([member.scores(sample) for member in plan.members], float)
        if products:
            looked_up = np.bincount(plan.scores, np.concatenate(products)[plan.products], scores.size)
            scores += looked_up.reshape(scores.shape)
        return scores

    @cached_property
    def _plans(self) -> dict[tuple[str, ...], _Plan]:
        return {}

    def _plan(self, names: tuple[str, ...]) -> _Plan:
        members = [self.members[name] for name in names]
        lookups = [member.lookups() for member in members]
        inputs = {block.input for own in lookups for block in own}
        tables = {input: table for input, table in self.tables.items() if input in inputs}

        first_product, end = {}, 0
        for input, table in tables.items():
            for space, columns in zip(table.spaces, table.columns, strict=True):
                first_product[Block(input, space)], end = end, end + columns
        first_product[VECTOR] = end

        products, scores = list[int](), list[int]()
        for row, own in enumerate(lookups):
            for block, column in own.items():
                products += [first_product[block] + column + label for label in range(self.labels)]
                scores += [row * self.labels + label for label in range(self.labels)]
        wanted = {input: self._wanted(input, lookups) for input in tables}
        return _Plan(members, wanted, VECTOR.input in inputs, np.array(products, int), np.array(scores, int))

    def _wanted(self, input: str, lookups: list[Mapping[Block, int]]) -> np.ndarray:
        table, ranges = self.tables[input], []
        for space, columns in zip(table.spaces, table.columns, strict=True):
            firsts = [own[block] for own in lookups if (block := Block(input, space)) in own]
            start, end = (min(firsts), max(firsts) + self.labels) if firsts else (0, 0)
            if start < 0 or end > columns:  # the compiled loop checks no bounds
                raise ValueError("a member's columns lie outside its table")
            ranges.append((start, end))
        return np.array(ranges)
