"""The shared tasks' submission files."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

from firstlang.models.errors import FirstlangError
from firstlang.training.data.corpus import Document
from firstlang.training.report.tables import write_delimited

Labelled = Iterable[tuple[Document, str]]


def nli2017(labelled: Labelled) -> Iterator[list[str]]:
    """The labels file, with a last column for the prediction."""
    prompts = None
    for document, label in labelled:
        columns = document.columns
        if prompts is None:
            prompts = [name for name in ("speech_prompt", "essay_prompt") if name in columns]
            yield ["test_taker_id", *prompts, "L1", "prediction"]
        yield [
            document.id,
            *(columns.get(name, "") for name in prompts),
            document.label or columns.get("l1", ""),
            label,
        ]


def inli(labelled: Labelled) -> Iterator[list[str]]:
    return ([f"{document.id.removesuffix('.xml')}.xml", label] for document, label in labelled)


FORMATS = {"nli2017": (nli2017, ","), "inli": (inli, "\t")}


def write_submission(file: IO[str], format: str, answered: Iterable[tuple[Document, dict[str, Any]]]) -> None:
    """Nothing, unless every document has an answer."""

    def labelled() -> Labelled:
        failures = 0
        for document, answer in answered:
            failures += "error" in answer
            yield document, answer.get("label", "")
        if failures:
            raise FirstlangError(f"a submission needs every answer, and {failures} failed")

    rows, delimiter = FORMATS[format]
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace", newline="") as draft:
        write_delimited(draft, rows(labelled()), delimiter)
        draft.seek(0)
        shutil.copyfileobj(draft, file)
