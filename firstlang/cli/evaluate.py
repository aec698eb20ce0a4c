"""`firstlang evaluate`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from firstlang.cli import flags
from firstlang.cli.wording import with_flags
from firstlang.models.errors import FirstlangError

if TYPE_CHECKING:
    from firstlang.models.bundle.contents import Bundle
    from firstlang.training.data.loading import CorpusOptions


@flags.with_corpus_flags
def evaluate(
    options: "CorpusOptions",
    corpora: flags.Corpora,
    bundle: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Score this bundle instead of training. Give two to compare.")
    ] = None,
    against: Annotated[
        list[Path] | None, Option(metavar="PREDICTIONS", help="Compare with another system's ids and labels.")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="With --bundle: score only this model, such as llm.")
    ] = None,
    recipe: flags.RecipeName = None,
    folds: Annotated[int | None, Option(min=2, metavar="K", help="Outer folds. Default: the parts, else 5.")] = None,
    dev: flags.Dev = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with every figure of the report.")] = False,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Write a self-contained report.")] = None,
    table: Annotated[Path | None, Option(metavar="FILE", help="Write the recipe's table: csv, md or tex.")] = None,
    predictions: Annotated[Path | None, Option(metavar="FILE", help="Write each document's probabilities.")] = None,
    folds_out: Annotated[Path | None, Option(metavar="FILE", help="Write each document's fold.")] = None,
    priors: flags.UniformPriors = None,
    audit: Annotated[bool, Option(help="Check for shortcuts: prompt, level, length and names.")] = True,
    seed: flags.Seed = 0,
    jobs: flags.Jobs = -1,
    device: flags.Device = None,
    scheduler: flags.Scheduler = None,
) -> None:
    """Measure a recipe, or a saved bundle, on documents that it was not fitted on; or compare two systems."""
    from firstlang.cli import printing
    from firstlang.training.evaluation import results
    from firstlang.training.evaluation.folds import split_rows
    from firstlang.training.evaluation.study import Design, run_study
    from firstlang.training.members.solvers.running import cluster
    from firstlang.training.outputs import write_whole
    from firstlang.training.report import pages, tables
    from firstlang.training.report.rendering import render_report

    if bundle and (recipe or folds or dev):
        raise FirstlangError("--bundle scores a saved bundle, so it takes no --recipe, --folds or --dev")
    flags.check_output(report, "--report", pages.SUFFIXES)
    for path, flag in ((table, "--table"), (predictions, "--predictions"), (folds_out, "--folds-out")):
        flags.check_output(path, flag, tables.SUFFIXES)
    run = flags.start_run(recipe, seed, jobs, device)

    bundles = _opened(bundle or [])
    design = Design(bundles[0] if bundles else None, folds, dev, priors, audit, bundles[1:], against or (), model)
    with cluster(None if bundles and not audit else scheduler):
        study = run_study(corpora, options, design, run)
    if bundles:
        _idle("a saved bundle is scored without folds", folds_out=folds_out)
    else:
        _idle("every model of a recipe is scored", model=model)
    if bundles and not study.audits:
        _idle("nothing was trained", scheduler=scheduler, jobs=jobs != -1)
    if not any(map(_needs_torch, bundles or [study.evaluation.bundle])):
        _idle("none of these models runs on torch", device=device)
    if not (study.audits or report or as_json or options.group_by):
        _idle("there was no audit", prompt_column=options.columns.prompt, level_column=options.columns.level)

    rows, note = results.table(study.evaluation, run.recipe)
    if as_json:
        print(json.dumps(study.as_json()))
    else:
        printing.print_study(study)
        if study.evaluation.not_nested:
            printing.print_line(note)
            printing.print_rows(rows)
    if table:
        tables.write_table(table, rows, note)
    if predictions:
        tables.write_table(predictions, results.prediction_rows(study.evaluation, study.split))
    if folds_out and study.split:
        tables.write_table(folds_out, split_rows(study.split))
    if report:
        write_whole(report, render_report(study, with_flags))


def _opened(folders: list[Path]) -> list["Bundle"]:
    """Bundles are named after their recipes, which two may share."""
    bundles = [flags.open_bundle(folder) for folder in folders]
    return (
        [replace(b, name=str(folder)) for b, folder in zip(bundles, folders, strict=True)] if bundles[1:] else bundles
    )


def _needs_torch(bundle: "Bundle") -> bool:
    from firstlang.models.members.member import Cost

    hears = bundle.vectors is not None and bundle.vectors.embedder is not None
    return hears or any(
        bundle.cost(name, model) == Cost.TORCH for name, t in bundle.tracks.items() for model in t.models
    )


def _idle(reason: str, **given: object) -> None:
    from firstlang.training.progress import warn

    for name in (name for name, value in given.items() if value):
        warn(f"--{name.replace('_', '-')} has no effect, since {reason}")
