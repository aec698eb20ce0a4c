"""`firstlang label`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from firstlang.cli import flags
from firstlang.models.errors import FirstlangError

if TYPE_CHECKING:
    from firstlang.training.data.loading import CorpusOptions


@flags.with_corpus_flags
def label(
    options: "CorpusOptions",
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Documents, tables or folders.")],
    out: Annotated[Path, Option(metavar="FILE", help="A table that `train` reads; its extension picks the format.")],
    bundle: flags.BundleFolder = None,
) -> None:
    """Give unlabelled texts a language model's labels, among --languages. The texts are sent to it."""
    from firstlang.training.data.inputs import Inputs
    from firstlang.training.labelling import labelled_rows
    from firstlang.training.progress import say, task
    from firstlang.training.report.tables import write_table

    if len(options.languages) < 2:
        raise FirstlangError(
            "--languages: name the first languages that the writers may have, such as Arabic,Korean,Other"
        )
    flags.check_output(out, "--out", (".csv", ".tsv", ".xlsx", ".json", ".jsonl"))
    predictor = flags.open_predictor(bundle, falls_back=False)
    documents, failures = Inputs(inputs, options, used=("author_column", "prompt_column", "level_column")), []

    def rows() -> Iterator[list[Any]]:
        found = labelled_rows(predictor, documents, options.languages)
        yield (header := next(found))
        with task("labelling", len(documents)) as advance:
            for row in found:
                if error := row[header.index("error")]:
                    failures.append(error)
                    say(f"Error: {row[0]}: {error}")
                yield row
                advance()

    write_table(out, rows())
    failed = f"; {len(failures):,} got an error instead" if failures else ""
    say(f"{len(documents) - len(failures):,} of {len(documents):,} texts in {out} are model-labelled{failed}.")
    if failures:
        raise Exit(1)
