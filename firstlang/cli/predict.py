"""`firstlang predict`."""

import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Exit, Option

from firstlang.cli import flags
from firstlang.cli.wording import with_flags
from firstlang.models.errors import InputError

if TYPE_CHECKING:
    from firstlang.models.inference.options import Options
    from firstlang.models.inference.predictor import Predictor
    from firstlang.training.data.corpus import Document
    from firstlang.training.data.inputs import Inputs
    from firstlang.training.data.loading import CorpusOptions


@flags.with_corpus_flags
def predict(
    options: "CorpusOptions",
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Documents, recordings, tables or folders.")],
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
    from firstlang.training.data.inputs import LAST, Inputs
    from firstlang.training.data.loading import max_characters
    from firstlang.training.outputs import whole_file
    from firstlang.training.progress import say, warn
    from firstlang.training.report import submissions, tables

    flags.check_output(out, "--out", None if format else tables.SUFFIXES)
    if explain and format:
        warn("--explain has no effect, since a submission has no place for it")
    predictor = Predictor(flags.open_bundle(bundle), max_characters())
    documents = Inputs(inputs, options, part or (format and LAST), ["label_column"] if format == "nli2017" else [])
    answers = Answers(predictor, documents, Options(model, options.languages or None, priors, explain and not format))
    if format:
        with whole_file(out) if out else nullcontext(sys.stdout) as file:
            submissions.write_submission(file, format, answers)
    elif out:
        tables.write_answers(out, (answer for _, answer in answers))
    else:
        for _, answer in answers:
            print(json.dumps(answer))
    failed = f"; {answers.failures:,} got an error instead" if answers.failures else ""
    say(f"Answered {len(documents) - answers.failures:,} of {len(documents):,}{f' in {out}' if out else ''}{failed}.")
    if answers.failures:
        raise Exit(1)


class Answers:
    """Each document with its line of output. A bad document gets an error in its place; a bad flag stops them."""

    def __init__(self, predictor: "Predictor", documents: "Inputs", options: "Options") -> None:
        self._predictor, self._documents, self._options = predictor, documents, options
        self.failures = 0

    def __iter__(self) -> Iterator[tuple["Document", dict[str, Any]]]:
        from firstlang.training.answering import answer_each
        from firstlang.training.progress import say, task

        with task("predicting", len(self._documents)) as advance:
            for document, answer in answer_each(self._predictor, self._documents, self._options):
                if isinstance(answer, InputError):
                    self.failures += 1
                    say(f"Error: {document.where}: {answer.problem if answer is document.problem else answer}")
                    error = {"field": answer.field, "detail": with_flags(str(answer))}
                    yield document, {"id": document.id, "error": error}
                else:
                    yield document, {"id": document.id, **answer.as_dict()}
                advance()
