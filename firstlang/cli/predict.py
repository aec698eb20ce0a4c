"""`firstlang predict`."""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Exit, Option

from firstlang.cli import flags
from firstlang.models.errors import FirstlangError, InputError

if TYPE_CHECKING:
    from firstlang.models.inference.options import Options
    from firstlang.models.inference.predictor import Predictor
    from firstlang.training.data.corpus import Document
    from firstlang.training.data.loading import CorpusOptions


@flags.with_corpus_flags
def predict(
    options: "CorpusOptions",
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Texts, recordings, tables or corpus folders.")],
    bundle: flags.BundleFolder = None,
    model: Annotated[str | None, Option(metavar="NAME", help="One that `info` lists.")] = None,
    priors: flags.UniformPriors = None,
    explain: Annotated[bool, Option("--explain", help="Add the passages for and against each answer.")] = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="Its extension picks the format.")] = None,
    format: Annotated[Literal["nli2017", "inli"] | None, Option(help="Write a shared task's submission.")] = None,
    part: Annotated[Literal["train", "dev", "test"] | None, Option(help="Only this part of a corpus.")] = None,
) -> None:
    """Print one prediction a line, as JSON."""
    from firstlang.models.inference.options import Options
    from firstlang.models.inference.predictor import Predictor
    from firstlang.training.data import loading
    from firstlang.training.report import submissions, tables

    flags.check_output(None if format else out, "--out", tables.SUFFIXES)
    predictor = Predictor(flags.open_bundle(bundle), loading.max_characters())
    documents = loading.load_inputs(inputs, replace(options, columns=replace(options.columns, labelled=False)))
    if part or format:
        part = part or documents[-1].part  # type: ignore[assignment]
        if not (documents := [document for document in documents if document.part == part]):
            raise FirstlangError(f"--part: the input has no {part} part")

    answers = []
    for answer in _answers(predictor, documents, Options(model, options.languages or None, priors, explain)):
        answers.append(answer)
        if not out and not format:
            print(json.dumps(answer))
    failures = sum("error" in answer for answer in answers)
    if format and failures:
        raise FirstlangError(f"a submission needs every answer, and {failures} failed")
    if format and out:
        out.write_text(submissions.FORMATS[format](documents, answers), encoding="utf-8")
    elif format:
        sys.stdout.write(submissions.FORMATS[format](documents, answers))
    elif out:
        tables.write_answers(out, answers)
    if failures:
        raise Exit(1)


def _answers(predictor: "Predictor", documents: list["Document"], options: "Options") -> Iterator[dict[str, Any]]:
    """A bad document gets an error in its place; a bad flag stops the command."""
    from firstlang.training.answering import answer_each
    from firstlang.training.progress import say, task

    with task("predicting", len(documents)) as advance:
        for document, answer in answer_each(predictor, documents, options):
            if isinstance(answer, InputError):
                say(f"Error: {document.where}: {answer}")
                yield {"id": document.id, "error": {"field": answer.field, "detail": str(answer)}}
            else:
                yield {"id": document.id, **answer.as_dict()}
            advance()
