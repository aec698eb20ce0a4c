"""`firstlang evaluate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from firstlang.cli import flags
from firstlang.models.errors import FirstlangError

if TYPE_CHECKING:
    from firstlang.training.data.loading import CorpusOptions


@flags.with_corpus_flags
def evaluate(
    options: "CorpusOptions",
    corpora: flags.Corpora,
    bundle: Annotated[Path | None, Option(metavar="DIR", help="Score this bundle instead of training.")] = None,
    recipe: flags.RecipeName = None,
    folds: Annotated[int | None, Option(min=2, metavar="K", help="Outer folds. Default: the parts, else 5.")] = None,
    dev: flags.Dev = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Write a self-contained report.")] = None,
    table: Annotated[Path | None, Option(metavar="FILE", help="Write the recipe's table: csv, md or tex.")] = None,
    predictions: Annotated[Path | None, Option(metavar="FILE", help="Write each document's probabilities.")] = None,
    priors: flags.UniformPriors = None,
    audit: Annotated[bool, Option(help="Check for shortcuts: prompt, level, length and names.")] = True,
    seed: flags.Seed = 0,
    jobs: flags.Jobs = -1,
    device: flags.Device = None,
    scheduler: flags.Scheduler = None,
) -> None:
    """Measure a recipe, or a saved bundle, on documents that it was not fitted on."""
    from firstlang.cli import printing
    from firstlang.training.evaluation import results
    from firstlang.training.evaluation.study import Design, run_study
    from firstlang.training.members.solvers.running import cluster
    from firstlang.training.report import tables

    if bundle and (recipe or folds or dev):
        raise FirstlangError("--bundle scores a saved bundle, so it takes no --recipe, --folds or --dev")
    flags.check_output(report, "--report", (".html", ".htm"))
    flags.check_output(table, "--table", tables.SUFFIXES)
    flags.check_output(predictions, "--predictions", tables.SUFFIXES)
    run = flags.start_run(recipe, seed, jobs, device)

    design = Design(flags.open_bundle(bundle) if bundle else None, folds, dev, priors, audit)
    with cluster(scheduler):
        study = run_study(corpora, options, design, run)

    rows, note = results.table(study.evaluation, run.recipe)
    if as_json:
        print(json.dumps(study.as_json()))
    else:
        printing.print_evaluation(study.evaluation, study.audits)
        if study.evaluation.not_nested:
            printing.print_line(note)
            printing.print_rows(rows)
    if table:
        tables.write_table(table, rows, note)
    if predictions:
        tables.write_table(predictions, results.prediction_rows(study.evaluation))
    if report:
        from firstlang.training.report.rendering import render_report

        report.write_text(render_report(study), encoding="utf-8")
