"""`firstlang mix`."""

import json
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from firstlang.cli import flags

if TYPE_CHECKING:
    from firstlang.training.data.loading import CorpusOptions


@flags.with_corpus_flags
def mix(
    options: "CorpusOptions",
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Documents, recordings, tables or folders.")],
    bundle: flags.BundleFolder = None,
    model: flags.ModelName = None,
    per: flags.Per = None,
    transcribe: flags.Transcribe = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Estimate each language's share of a group, with 90% intervals. It says nothing of any one person."""
    from firstlang.cli.printing import print_line, print_rows
    from firstlang.models.inference.options import Options
    from firstlang.training.answering import mix_of
    from firstlang.training.data.inputs import Inputs
    from firstlang.training.data.persons import by_person
    from firstlang.training.progress import warn

    predictor = flags.open_predictor(bundle)
    persons = by_person(Inputs(inputs, options, used=[] if per else ["author_column"]), per)
    found = mix_of(predictor, persons, Options(model, options.languages or None, transcribe=transcribe))
    if as_json:
        print(json.dumps(found.as_dict()))
    else:
        print_line(f"{found.people:,} people, with 90% intervals.\n")
        print_rows([["Language", "Share", "Low", "High"], *([x, *astuple(share)] for x, share in found.shares.items())])
    for warning in found.warnings:
        warn(warning.message)
