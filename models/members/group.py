"""Base scores: from a reading to one number for each label, for each member of a model.

A block is a matrix of features with a name: `text:rchar6`, `transcript:encoder` or `ivector`.
A linear member adds up its blocks' products with its weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from firstlang.models.arrays import Array
from firstlang.models.members.encoder import EncoderFeatures, encode
from firstlang.models.members.gated.member import GatedScorer
from firstlang.models.preparation import Reading
from firstlang.models.sample import IVECTOR
from firstlang.models.text.table import WEIGHT_SCALE, NgramTable

ENCODER = "encoder"


@dataclass(frozen=True)
class Linear:
    columns: dict[str, int]  # block -> the first of this member's columns in it
    bias: tuple[float, ...]


@dataclass(frozen=True)
class _Plan:
    """The least work that gives some members' scores."""

    tables: dict[str, np.ndarray]  # input -> the columns wanted of each space
    dense: tuple[str, ...]
    sources: np.ndarray  # places in those products, laid end to end
    targets: np.ndarray  # the flat score that each adds to
    bias: np.ndarray  # (members, labels)
    gated: dict[int, GatedScorer]


@dataclass(frozen=True)
class Scorers:
    labels: int
    linear: dict[str, Linear]
    tables: dict[str, NgramTable]  # by input
    dense: dict[str, Array]  # by block: (features, columns) float16, scaled like a table's weights
    encoders: dict[str, EncoderFeatures] = field(default_factory=dict)  # by input
    gated: dict[str, GatedScorer] = field(default_factory=dict)  # by member

    def scores(self, reading: Reading, members: tuple[str, ...]) -> np.ndarray:
        """(members, labels)."""
        plan = self._plans.get(members) or self._plans.setdefault(members, self._plan(members))
        products = [self.tables[name].score(reading.texts[name], want) for name, want in plan.tables.items()]
        products += [self._features(block, reading) @ self.dense[block] / WEIGHT_SCALE for block in plan.dense]
        scores = plan.bias.copy()
        if products:
            scores += np.bincount(plan.targets, np.concatenate(products)[plan.sources], scores.size).reshape(
                scores.shape
            )
        for row, network in plan.gated.items():
            scores[row] = network.scores([reading.texts[network.input].string])[0]
        return scores

    def needs_torch(self, members: Sequence[str]) -> bool:
        return any(name in self.gated or is_encoder(*self.linear[name].columns) for name in members)

    def _features(self, block: str, reading: Reading) -> np.ndarray:
        if block == IVECTOR:
            return np.asarray(reading.vector)
        name = block.partition(":")[0]
        encoder, known = self.encoders[name], reading.encodings.get(name)
        return encoder.scale(encode(encoder.name, reading.texts[name].string) if known is None else known)

    @cached_property
    def _plans(self) -> dict[tuple[str, ...], _Plan]:
        return {}

    def _plan(self, members: tuple[str, ...]) -> _Plan:
        uses: dict[str, dict[int, int]] = {}  # block -> member's row -> first column
        bias = np.zeros((len(members), self.labels))
        for row, name in enumerate(members):
            if name not in self.gated:
                bias[row] = self.linear[name].bias
                for block, column in self.linear[name].columns.items():
                    uses.setdefault(block, {})[row] = column

        starts, tables, end = {}, {}, 0
        for name, table in self.tables.items():
            blocks = [f"{name}:{space}" for space in table.spaces]
            firsts = [list(uses.get(block, {}).values()) for block in blocks]
            if any(firsts):
                tables[name] = np.array([(min(f), max(f) + self.labels) if f else (0, 0) for f in firsts])
                if tables[name].min() < 0 or (tables[name][:, 1] > table.columns).any():
                    raise ValueError("a member's columns lie outside its table")
                for block, columns in zip(blocks, table.columns, strict=True):
                    starts[block], end = end, end + columns
        dense = tuple(block for block in self.dense if block in uses)
        for block in dense:
            starts[block], end = end, end + self.dense[block].shape[1]

        pairs = [(starts[b] + column, row * self.labels) for b in uses for row, column in uses[b].items()]
        sources, targets = (np.array(pairs, int).reshape(-1, 2, 1) + np.arange(self.labels)).transpose(1, 0, 2)
        gated = {row: self.gated[name] for row, name in enumerate(members) if name in self.gated}
        return _Plan(tables, dense, sources.ravel(), targets.ravel(), bias, gated)


def is_encoder(*blocks: str) -> bool:
    return any(block.endswith(f":{ENCODER}") for block in blocks)
