"""`firstlang adapt`."""

from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from firstlang.cli import flags
from firstlang.models.errors import FirstlangError

if TYPE_CHECKING:
    from firstlang.training.data.loading import CorpusOptions


@flags.with_corpus_flags
def adapt(
    options: "CorpusOptions",
    corpora: flags.Corpora,
    out: Annotated[Path, Option(metavar="DIR", help="The new bundle's folder.")],
    bundle: flags.BundleFolder = None,
    seed: flags.Seed = 0,
    jobs: flags.Jobs = -1,
) -> None:
    """Fit a bundle to your learners, from a base bundle and three texts a language or more."""
    from firstlang.cli.printing import print_line, print_rows
    from firstlang.models.bundle.storage import bundle_folder, check_destination, save_bundle
    from firstlang.training.adapt import adapt_bundle
    from firstlang.training.evaluation.results import FIGURES
    from firstlang.training.progress import say

    if bundle_folder(bundle) == out.resolve():
        raise FirstlangError(f"--out {out}: would replace the base bundle; choose another folder")
    check_destination(out)
    adapted = adapt_bundle(flags.open_bundle(bundle), corpora, options, seed, jobs or -1)
    save_bundle(adapted.bundle, out)
    for name, before in adapted.before.items():
        track = adapted.bundle.tracks[name]
        print_line(f"{name}: from {track.measured_by}, among all {len(track.labels)} labels", "bold")
        print_rows(
            [["", *FIGURES], ["Before", *astuple(before)], ["After", *astuple(track.models[track.default].figures)]]
        )
    say(f"Saved, under the base's licence. Serve it with: firstlang serve --bundle {out}")
