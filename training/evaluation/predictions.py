"""Another system's predictions, as a table of ids and labels. It may have a column for each label's probability."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from firstlang.models.errors import FirstlangError
from firstlang.models.sample import label_key
from firstlang.training.data.account import Account, some
from firstlang.training.data.corpus import Document
from firstlang.training.data.labels import read_label_map
from firstlang.training.data.options import CorpusOptions
from firstlang.training.data.readers.columns import USUAL_NAMES
from firstlang.training.data.readers.records import read_records
from firstlang.training.data.readers.rows import key_of
from firstlang.training.data.readers.table import Source
from firstlang.training.progress import say

# Beside one of these, `label` and `l1` hold the truth.
PREDICTED = ("predicted", "prediction", "pred", "y_pred", "predicted_label", "pred_label", "predicted_l1", "guess")
PREFIXES = ("", "p_", "prob_", "probability_")


@dataclass(frozen=True)
class Guess:
    id: str  # as the corpus spells it, if it has it
    label: str  # empty where the system gave no answer
    cells: Mapping[str, Any]

    def probability(self, label: str) -> float | None:
        cell = next((self.cells[key] for start in PREFIXES if (key := start + key_of(label)) in self.cells), "")
        try:
            number = float(str(cell).replace(",", "."))
        except ValueError:
            return None
        return number if 0 <= number <= 100 else None


@dataclass(frozen=True)
class Predictions:
    name: str
    guesses: list[Guess]

    @property
    def tracks(self) -> set[str]:
        return {str(guess.cells.get("track")) for guess in self.guesses}

    def systems(self, track: str | None) -> dict[str, list[Guess]]:
        """A table from `evaluate` has a row for each track and model, and each model is a system."""
        guesses = [g for g in self.guesses if track is None or g.cells.get("track", track) == track]
        models = dict.fromkeys(str(guess.cells.get("model", "")) for guess in guesses)
        if len(models) < 2 or len({guess.id for guess in guesses}) == len(guesses):
            return {self.name: guesses} if guesses else {}
        return {f"{self.name} ({m})": [g for g in guesses if str(g.cells.get("model", "")) == m] for m in models}


def read_predictions(source: Source, documents: Sequence[Document], options: CorpusOptions) -> Predictions:
    """Stops at a table that can't be matched with the documents, before any time is spent on them."""
    id_names = (*([key_of(options.columns.id)] if options.columns.id else []), *USUAL_NAMES["id"])
    label_names = (
        *PREDICTED,
        *([key_of(options.columns.label)] if options.columns.label else []),
        *USUAL_NAMES["label"],
    )
    name = str(source) if isinstance(source, Path) else "the predictions"

    def score(keys: list[str]) -> int:
        return sum(not set(keys).isdisjoint(names) for names in (id_names, label_names))

    records = read_records(source, score, Account()) if isinstance(source, Path) else source.records
    keys = [key_of(header) for header in records.headers]
    id_key, label_column = (next((key for key in names if key in keys), None) for names in (id_names, label_names))
    if not id_key or not label_column:
        raise FirstlangError(
            f'{name}: needs a column "id" and a column "prediction"; its headers are {some(records.headers) or "none"}'
        )
    ids = {document.id for document in documents}
    spelt = {_loosely(id): id for id in ids}
    spelt = spelt if len(spelt) == len(ids) else {}
    mapping, guesses = read_label_map(options.label_map) if options.label_map else {}, []
    for row in records.rows:
        if row.fault:
            raise FirstlangError(f"{name}, {row.place}: {row.fault}")
        id, label = (str(row.cells.get(key, "")).strip() for key in (id_key, label_column))
        nested = row.cells.get("probabilities")
        cells = row.cells | ({key_of(x): p for x, p in nested.items()} if isinstance(nested, dict) else {})
        label = mapping.get(label_key(label)) or label
        guesses.append(Guess(id if id in ids else spelt.get(_loosely(id), id), label, cells))

    if ids.isdisjoint(guess.id for guess in guesses):
        theirs, ours = ([item.id for item in items[:3]] for items in (guesses, documents))
        raise FirstlangError(
            f"{name}: none of its ids ({some(theirs) or 'none'}) is one of the corpus's ({some(ours)}); see `id_column`"
        )
    labels = {label_key(d.label or ""): d.label or "" for d in documents}
    if labels.keys().isdisjoint(label_key(guess.label) for guess in guesses):
        theirs = sorted({guess.label for guess in guesses})
        raise FirstlangError(
            f"{name}: none of its labels ({some(theirs)}) is one of the corpus's ({some(sorted(labels.values()))}); "
            "rename them with `label_map`"
        )
    say(f'{name}: read {len(guesses):,} predictions from "{label_column}", by "{id_key}".')
    return Predictions(name, guesses)


def _loosely(id: str) -> str:
    """Spreadsheets drop leading zeros, and a CSV of ours puts ' before what they would run as a formula."""
    return id.lstrip("0") if id.isdecimal() else id.removeprefix("'")
