"""Labelled documents, whatever file they came from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from firstlang.models.errors import InputError
from firstlang.models.sample import INPUTS, IVECTOR, OTHER, TRACKS, Sample
from firstlang.models.text.normalising import normalise
from firstlang.training.data.recordings import Recording

TRAIN, DEV, TEST = "train", "dev", "test"
ROW = "row"  # the field of a problem with a table's own form, which stops training


@dataclass(frozen=True, eq=False)
class Document:
    id: str
    where: str  # the file and row, for messages
    label: str | None
    sample: Sample
    author: str | None = None
    part: str = TRAIN
    source: str = ""  # its corpus: a table's `source` column, else the path as it was given
    columns: dict[str, str] = field(default_factory=dict)  # the rest of its row, by lower-case header
    group: str | None = None  # its value in the column that folds are grouped by
    files: dict[str, Path] = field(default_factory=dict)  # for a text input, the document that holds it
    audio: Path | None = None
    recording: Recording | None = None
    problem: InputError | None = None  # why its row or file can't be read; it stands in place of an answer

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return tuple(name for name in INPUTS if name in self.sample.inputs or (name == IVECTOR and self.audio))

    @cached_property
    def fingerprints(self) -> dict[str, int]:
        """For each input, a hash that duplicates share."""
        contents = {}
        for name in self.inputs:
            if name != IVECTOR:
                contents[name] = " ".join(normalise(getattr(self.sample, name)).casefold().split()).encode()
            elif self.audio:
                contents[name] = self.audio.read_bytes()
            elif self.sample.ivector is not None:
                contents[name] = self.sample.ivector.astype(np.float32).tobytes()
        return {name: int.from_bytes(hashlib.sha256(data).digest()[:8]) for name, data in contents.items()}

    @property
    def paths(self) -> list[Path]:
        """The files of its own: documents, then a recording."""
        return [*self.files.values(), *([self.audio] if self.audio else [])]

    def has(self, track: str) -> bool:
        return all(name in self.inputs for name in TRACKS[track])


@dataclass(frozen=True)
class Corpus:
    documents: Sequence[Document]
    labels: dict[str, tuple[str, ...]]  # for each track that can be trained; the rest count as `Other`
    extractor: str | None = None

    def with_documents(self, documents: Sequence[Document]) -> "Corpus":
        return replace(self, documents=documents)

    def part(self, *parts: str) -> "Corpus":
        return self.with_documents([document for document in self.documents if document.part in parts])


def labelled_for(
    track: str, labels: tuple[str, ...], documents: Sequence[Document]
) -> tuple[list[Document], np.ndarray]:
    """The documents that a track can use, and each one's place in `labels`."""
    places: dict[str | None, int] = {label: place for place, label in enumerate(labels)}
    kept = [d for d in documents if d.has(track) and (d.label in places or (d.label and OTHER in places))]
    return kept, np.array([places[d.label if d.label in places else OTHER] for d in kept], int)
