"""`firstlang predict`."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from firstlang.cli import flags
from firstlang.models.errors import FirstlangError

if TYPE_CHECKING:
    from firstlang.training.data.loading import CorpusOptions


@flags.with_corpus_flags
def predict(
    options: "CorpusOptions",
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Documents, recordings, tables or folders.")],
    bundle: flags.BundleFolder = None,
    model: flags.ModelName = None,
    priors: flags.UniformPriors = None,
    explain: Annotated[bool, Option("--explain", help="Add the passages for and against each answer.")] = False,
    per: flags.Per = None,
    transcribe: flags.Transcribe = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="Its extension picks the format.")] = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also write a page with one row a person.")] = None,
    format: Annotated[Literal["nli2017", "inli"] | None, Option(help="Write a shared task's submission.")] = None,
    part: Annotated[Literal["train", "dev", "test"] | None, Option(help="Only this part of a corpus.")] = None,
) -> None:
    """Print one prediction a line, as JSON."""
    from firstlang.cli.answers import Answers
    from firstlang.models.inference.options import Options
    from firstlang.training.data.inputs import LAST, Inputs
    from firstlang.training.outputs import whole_file, write_whole
    from firstlang.training.progress import say, warn
    from firstlang.training.report import submissions, tables

    flags.check_output(out, "--out", None if format else tables.SUFFIXES)
    flags.check_output(report, "--report", (".html", ".htm"))
    if format and per:
        raise FirstlangError("--format writes an answer for each document, so it takes no --per")
    if explain and format:
        warn("--explain has no effect, since a submission has no place for it")
    predictor = flags.open_predictor(bundle)
    documents = Inputs(inputs, options, part or (format and LAST), ["label_column"] if format == "nli2017" else [])
    choices = Options(model, options.languages or None, priors, explain and not format, transcribe)
    answers = Answers(predictor, documents, choices, per, for_report=report is not None)
    if format:
        with whole_file(out) if out else nullcontext(sys.stdout) as file:
            submissions.write_submission(file, format, answers)
    elif out:
        tables.write_answers(out, (answer for _, answer in answers))
    else:
        for _, answer in answers:
            print(json.dumps(answer))
    if report:
        write_whole(report, answers.report())
    failed = f"; {answers.failures:,} got an error instead" if answers.failures else ""
    say(f"Answered {len(answers) - answers.failures:,} of {len(answers):,}{f' in {out}' if out else ''}{failed}.")
    if answers.failures:
        raise Exit(1)
