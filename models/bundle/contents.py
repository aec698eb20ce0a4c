"""Everything that a trained bundle holds. `manifest.json` is these dataclasses, written out."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from firstlang.models.arrays import Array
from firstlang.models.audio.embedder import Embedder
from firstlang.models.calibration.combiners import Combiner
from firstlang.models.calibration.uncertainty import LengthCurve, TextGuard, VectorGuard
from firstlang.models.members.group import MemberGroup
from firstlang.models.members.member import Cost
from firstlang.models.preparation import Preparation


@dataclass(frozen=True)
class Figures:
    accuracy: float
    macro_f1: float
    log_loss: float
    calibration_error: float
    coverage: float


@dataclass(frozen=True)
class Recall:
    right: int
    texts: int


@dataclass(frozen=True)
class Model:
    members: tuple[str, ...]
    combiner: Combiner
    length: LengthCurve
    thresholds: tuple[float, ...]  # for each label, the probability that makes it a candidate
    figures: Figures
    probe: tuple[float, ...] = ()  # the probabilities that the bundle's probe must get


@dataclass(frozen=True)
class Track:
    """The models for one set of inputs."""

    labels: tuple[str, ...]
    counts: tuple[int, ...]
    group: str  # of members; tracks trained on the same people share theirs
    models: dict[str, Model]
    default: str
    measured_by: str
    notes: tuple[str, ...] = ()
    priors: tuple[int, ...] = ()  # weights in place of `counts`, where those say nothing of who will be asked about
    strangers: dict[str, dict[str, Recall]] = field(default_factory=dict)  # held-out corpus -> label -> the default's
    hints: tuple[str, ...] = ()  # how far options helped on those corpora

    @cached_property
    def log_prior(self) -> np.ndarray:
        return log_prior(self.priors or self.counts)


def log_prior(counts: tuple[int, ...]) -> np.ndarray:
    # An outer fold may hold out every document of a label.
    weights = np.maximum(counts, 0.5)
    return np.log(weights / weights.sum())


@dataclass(frozen=True)
class Pairing:
    """What people with several inputs tell of the product of those inputs' models."""

    temperature: float
    priors: dict[str, float]
    threshold: float


@dataclass(frozen=True)
class Vectors:
    extractor: str
    guard: VectorGuard
    example: Array  # a made-up vector that passes the guard
    embedder: Embedder | None = None

    @property
    def length(self) -> int:
        return len(self.example)


@dataclass(frozen=True)
class Provenance:
    recipe: dict[str, Any]
    seed: int
    fingerprint: str
    versions: dict[str, str]
    seen: Array  # a hash of each training input, to notice a test on training data


@dataclass(frozen=True)
class Bundle:
    name: str
    tracks: dict[str, Track]
    groups: dict[str, MemberGroup]
    preparation: Preparation
    texts: dict[str, TextGuard]  # by input
    vectors: Vectors | None
    provenance: Provenance
    probe_text: str
    pairings: dict[str, Pairing] = field(default_factory=dict)  # by `pairing_key`

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({label for track in self.tracks.values() for label in track.labels}))

    def cost(self, track: str, model: str) -> Cost:
        group, names = self.groups[self.tracks[track].group], self.tracks[track].models[model].members
        return max(group.members[name].cost for name in names)
