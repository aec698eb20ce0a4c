"""`firstlang features`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from firstlang.cli import flags
from firstlang.cli.wording import with_flags

if TYPE_CHECKING:
    from firstlang.training.data.loading import CorpusOptions


@flags.with_corpus_flags
def features(
    options: "CorpusOptions",
    corpora: flags.Corpora,
    out: Annotated[Path, Option(metavar="FILE", help="A table, or a page for .html.")],
    control: Annotated[
        list[str] | None, Option(metavar="prompt,level", help="Compare only texts that are alike in these columns.")
    ] = None,
    examples: Annotated[int, Option(min=0, max=100, metavar="N", help="Lines in context for each pattern.")] = 3,
) -> None:
    """Find the words and patterns that mark each language, across its writers."""
    from firstlang.training.outputs import write_whole
    from firstlang.training.patterns.survey import run_survey
    from firstlang.training.progress import say
    from firstlang.training.report import pages, tables
    from firstlang.training.report.rendering import render_features

    flags.check_output(out, "--out", (*pages.SUFFIXES, *tables.SUFFIXES))
    survey = run_survey(corpora, options, ",".join(control or ()).split(","), examples)
    if out.suffix.lower() in pages.SUFFIXES:
        write_whole(out, render_features(survey, with_flags))
    else:
        tables.write_table(out, survey.rows())
    evidence = [record["evidence"] for record in survey.records()]
    say(f"Wrote {len(evidence):,} patterns to {out}; the evidence for {evidence.count('firm'):,} is firm.")
