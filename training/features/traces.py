"""Fragments typical of a first language, such as misspellings and calques. The built-in ones are model-written."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from firstlang.models.codes import codes_of
from firstlang.models.sample import label_key
from firstlang.models.text.float16 import to_halves
from firstlang.models.text.formatting import unformatted
from firstlang.models.text.spaces import NNC, Space
from firstlang.models.text.table import Vocabulary
from firstlang.models.text.views import Text, analyse
from firstlang.training.data.readers.builtin import FOLDER
from firstlang.training.data.readers.table import Columns, read_table
from firstlang.training.features.ngrams import vectorise


class Traces(NamedTuple):
    texts: list[Text]
    targets: np.ndarray


def traces_of(file: str | None, labels: tuple[str, ...]) -> Traces:
    """Those of these labels, under any of a language's names."""
    path = Path(file) if file else FOLDER / "traces.csv"
    listed = _read(path.resolve(), path.stat().st_mtime_ns)
    codes = codes_of([*labels, *listed])
    found = [
        (text, target)
        for target, label in enumerate(labels)
        for name, texts in listed.items()
        if codes.get(name, label_key(name)) == codes.get(label, label_key(label))
        for text in texts
    ]
    return Traces([text for text, _ in found], np.array([target for _, target in found], int))


def with_idf_of(space: Space, vocabulary: Vocabulary, texts: Sequence[Text], offset: float) -> Vocabulary:
    """Traces choose n-grams, but only texts tell how rare those are."""
    counts = vectorise(space._replace(weighting=NNC), vocabulary, texts)
    df = np.bincount(counts.indices, minlength=counts.shape[1]).clip(1)
    return Vocabulary(vocabulary.keys, to_halves(np.append(np.log(len(texts) / df) + offset, 0)))


@lru_cache(1)
def _read(path: Path, _modified: int) -> dict[str, list[Text]]:
    listed: dict[str, list[Text]] = {}
    for row in read_table(path, Columns(text="fragment")):
        if row.label and row.sample.text:
            listed.setdefault(row.label, []).append(analyse(unformatted(row.sample.text)))
    return listed
