"""From what a Python caller passes to what the core takes."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from firstlang.models.errors import FirstlangError, InputError
from firstlang.models.inference.options import Options, Priors
from firstlang.models.llm.client import LanguageModel
from firstlang.training.progress import Listener, kept_warnings, listening

if TYPE_CHECKING:
    from firstlang.training.data.corpus import Document
    from firstlang.training.data.loading import CorpusOptions
    from firstlang.training.data.readers.table import Source
    from firstlang.training.run import Run

PathLike = str | os.PathLike[str]
Rows = Iterable[Any]  # strings, dicts or a DataFrame
CorpusLike = PathLike | Rows  # a path or rows; or a list of paths and DataFrames, which are pooled


class CorpusKeywords(TypedDict, total=False):
    """As the commands' flags of the same names."""

    text_column: str
    label_column: str
    author_column: str
    audio_column: str
    id_column: str
    prompt_column: str
    level_column: str
    group_by: str
    languages: Sequence[str]
    label_map: PathLike
    other_below: int
    ivectors: PathLike
    extractor: str


class _Printing(Listener):
    def say(self, message: str) -> None:
        print(message, file=sys.stderr)

    def warn(self, message: str) -> None:
        self.say(f"Warning: {message}")


@contextmanager
def call(verbose: bool = False) -> Iterator[list[str]]:
    """Yields the warnings given inside. A file that can't be opened is the caller's to mend, like any mistake."""
    try:
        with listening(_Printing() if verbose else Listener()), kept_warnings() as warnings:
            yield warnings
    except OSError as error:
        raise FirstlangError(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from error


def sources_of(corpus: CorpusLike) -> "list[Source]":
    """Strings are paths here, since a corpus needs labels."""
    from firstlang.training.data.readers.memory import InMemory

    def is_corpus(item: Any) -> bool:
        return isinstance(item, str | os.PathLike | list) or hasattr(item, "columns")

    several = isinstance(corpus, list | tuple) and corpus and all(map(is_corpus, corpus))
    corpora: Any = corpus if several else [corpus]
    names = [f"corpus {place}" for place in range(len(corpora))] if corpora[1:] else ["the data"]
    return [
        Path(item) if isinstance(item, str | os.PathLike) else InMemory.of(item, name)
        for item, name in zip(corpora, names, strict=True)
    ]


def unlabelled(rows: Rows, text_column: str | None = None) -> "list[Document]":
    """One for each row, even an empty one."""
    from firstlang.training.data.inputs import Inputs
    from firstlang.training.data.readers.memory import InMemory

    table = InMemory.of(rows)
    return list(Inputs([table], corpus_options({"text_column": text_column}))) if table.records.rows else []


def corpus_options(keywords: Mapping[str, Any]) -> "CorpusOptions":
    from firstlang.training.data.loading import CorpusOptions
    from firstlang.training.data.readers.table import Columns

    if unknown := set(keywords) - set(CorpusKeywords.__annotations__):
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    given = {name: value for name, value in keywords.items() if value is not None}
    columns = Columns(
        **{name.removesuffix("_column"): given.pop(name) for name in list(given) if name.endswith("_column")}
    )
    given |= {name: Path(given[name]) for name in ("label_map", "ivectors") if name in given}
    languages = _names(given.pop("languages", ()))
    return CorpusOptions(columns, languages=languages, **given)


def start_run(recipe: PathLike, seed: int, jobs: int, llm: LanguageModel | None = None) -> "Run":
    from firstlang.training.recipe import load_recipe
    from firstlang.training.run import Run, training_services

    return Run(load_recipe(os.fspath(recipe)), seed, jobs or -1, services=training_services(llm))


def options_of(
    model: str | None,
    languages: Sequence[str] | None,
    priors: Priors | None,
    explain: bool = False,
    transcribe: bool = False,
) -> Options:
    if priors is not None and not (isinstance(priors, str) and priors == "uniform"):
        try:
            priors = {str(label): float(weight) for label, weight in dict(priors).items()}
        except (TypeError, ValueError):
            raise InputError("priors", 'must be "uniform", or a dict that gives labels weights') from None
    return Options(model, None if languages is None else _names(languages), priors, explain, transcribe)


def text_of(field: str, value: object) -> str | None:
    if value is not None and not isinstance(value, str):
        raise InputError(field, f"must be one string, not {type(value).__name__}; predict_many takes several")
    return value


def vector_of(value: Sequence[float] | np.ndarray | None) -> np.ndarray | None:
    try:
        return None if value is None else np.array([float(number) for number in value])
    except (TypeError, ValueError):
        raise InputError("ivector", "must be a flat list of numbers") from None


def _names(languages: Sequence[str]) -> list[str]:
    names = languages.split(",") if isinstance(languages, str) else map(str, languages)
    return [name.strip() for name in names if name.strip()]
