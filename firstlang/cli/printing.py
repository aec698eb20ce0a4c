"""Results as tables on standard output."""

from dataclasses import astuple

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from firstlang.cli.wording import with_flags
from firstlang.models.bundle.card import CAUTION
from firstlang.models.bundle.contents import Bundle
from firstlang.models.calibration.combiners import Gaussians, Vote
from firstlang.training.evaluation.comparing import Comparison
from firstlang.training.evaluation.results import FIGURES, Rows, language_rows, model_rows, source_rows
from firstlang.training.evaluation.study import Study
from firstlang.training.report import findings
from firstlang.training.report.tables import shown

UNWRAPPED = 1000  # a narrow terminal would otherwise cut figures short


def print_line(text: str = "", style: str | None = None) -> None:
    Console(markup=False, emoji=False, highlight=False, soft_wrap=True).print(text, style=style)


def print_rows(rows: Rows) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for header, example in zip(rows[0], rows[1], strict=True):
        table.add_column(Text(str(header)), justify="left" if isinstance(example, str) else "right")
    for row in rows[1:]:
        table.add_row(*(Text(shown(cell)) for cell in row))
    Console(width=UNWRAPPED).print(table)
    print_line()


def print_bundle(bundle: Bundle, voters: bool) -> None:
    print_line(f"Bundle {bundle.name}\n", "bold")
    for name, track in bundle.tracks.items():
        print_line(f"{name}: the default model is {track.default}", "bold")
        print_line(", ".join(f"{label} {count:,}" for label, count in zip(track.labels, track.counts, strict=True)))
        print_line(" ".join([f"Measured on {track.measured_by}.", *track.notes]))
        print_rows([["Model", *FIGURES], *([m, *astuple(model.figures)] for m, model in track.models.items())])
        for model_name, model in track.models.items() if voters else ():
            if isinstance(model.combiner, Gaussians):
                print_line(f"{model_name} is {model.members[0]}.\n")
            elif isinstance(vote := model.combiner, Vote):
                print_line(f"{model_name}: the first {len(model.members)} vote; accuracy is on what judged them.")
                steps = enumerate(zip(vote.order, vote.accuracies, strict=True), start=1)
                print_rows([["Size", "Voter", "Accuracy"], *([size, *step] for size, step in steps)])
    if bundle.vectors:
        print_line(f"Vectors: {bundle.vectors.length} numbers from {bundle.vectors.extractor}.")
    if credits := bundle.provenance.recipe.get("credits", "").strip():
        print_line(credits)
    print_line(CAUTION)


def print_study(study: Study) -> None:
    print_line(f"From {study.evaluation.method}.\n")
    for part, tracks in study.evaluation.parts.items():
        for name, scored in tracks.items():
            figures = study.figures[part][name]
            print_line(f"{name} ({part}): {findings.size(name, figures)}; default model {scored.default}", "bold")
            print_line(" ".join([findings.headline(figures), *findings.qualifications(part, figures)]))
            rows = model_rows(scored)
            priors = ["(priors)", *astuple(scored.prior_figures)]
            print_rows([*rows, priors + [None] * (len(rows[0]) - len(priors))])
            print_line(f"With {scored.default}:")
            if len(by_source := source_rows(scored, scored.default)) > 1:
                print_rows(by_source)
            print_rows(language_rows(scored, scored.default))
            confusion = zip(scored.labels, scored.confusion(scored.default).tolist(), strict=True)
            print_rows([["True \\ predicted", *scored.labels], *([label, *row] for label, row in confusion)])
    for name, audit in study.audits.items():
        print_line(f"Shortcut audit of {name}: {audit.method}; {audit.model} is refitted with quick settings", "bold")
        checks = ([check, accuracy, audit.noise.get(check)] for check, accuracy in audit.accuracies.items())
        print_rows([["Check", "Accuracy", "Noise limit"], *checks])
    for comparison in study.comparisons:
        _print_comparison(comparison)
    for caveat in study.caveats:
        print_line(f"Note: {with_flags(caveat)}.")


def _print_comparison(comparison: Comparison) -> None:
    print_line(f"{comparison.system} against {comparison.other}: {comparison.track} ({comparison.part})", "bold")
    print_line(" ".join(findings.verdict(comparison)))
    rows = (
        [name, d.system, d.other, d.difference, d.low, d.high, findings.p_value(d.p)]
        for name, d in findings.differences(comparison).items()
    )
    print_rows([["Figure", "This", "The other", "Difference", "95% from", "to", "p"], *rows])
