"""`firstlang evaluate`."""

import json
from dataclasses import asdict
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
    from firstlang.models.inference.options import Options
    from firstlang.training.data import loading
    from firstlang.training.evaluation import held_out, results, saved_bundle
    from firstlang.training.evaluation.audit import audit_corpus, audit_test_corpus
    from firstlang.training.members.solvers.running import cluster
    from firstlang.training.progress import warn
    from firstlang.training.report import tables

    if bundle and (recipe or folds or dev):
        raise FirstlangError("--bundle scores a saved bundle, so it takes no --recipe, --folds or --dev")
    flags.check_output(report, "--report", (".html", ".htm"))
    flags.check_output(table, "--table", tables.SUFFIXES)
    flags.check_output(predictions, "--predictions", tables.SUFFIXES)
    run = flags.start_run(recipe, seed, jobs, device)

    with cluster(scheduler):
        if bundle:
            opened = flags.open_bundle(bundle)
            documents = loading.load_for_bundle(corpora, options, opened)
            languages = saved_bundle.as_known_to(opened, options.languages)
            result = saved_bundle.evaluate_bundle(opened, documents, Options(languages=languages, priors=priors))
            audits = audit_test_corpus(result, run) if audit else {}
        else:
            corpus = loading.load_corpus(corpora, options, dev)
            result = held_out.evaluate_recipe(corpus, run, folds, Options(priors=priors))
            audits = audit_corpus(corpus, run) if audit else {}

    rows, note = results.table(result, run.recipe)
    if as_json:
        print(json.dumps({**results.as_json(result), "audit": {name: asdict(a) for name, a in audits.items()}}))
    else:
        printing.print_evaluation(result, audits)
        if result.not_nested:
            printing.print_line(note)
            printing.print_rows(rows)
    for warning in (warning for found in audits.values() for warning in found.warnings):
        warn(warning)
    if table:
        tables.write_table(table, rows, note)
    if predictions:
        tables.write_table(predictions, results.prediction_rows(result))
    if report:
        from firstlang.training.report.rendering import render_report

        report.write_text(render_report(result, audits, [path.name for path in corpora]), encoding="utf-8")
