"""`firstlang train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from firstlang.cli import flags

if TYPE_CHECKING:
    from firstlang.training.data.loading import CorpusOptions


@flags.with_corpus_flags
def train(
    options: "CorpusOptions",
    corpora: flags.Corpora,
    out: Annotated[Path, Option(metavar="DIR", help="The bundle's folder; a bundle there is replaced whole.")],
    recipe: flags.RecipeName = None,
    dev: flags.Dev = None,
    seed: flags.Seed = 0,
    jobs: flags.Jobs = -1,
    device: flags.Device = None,
    scheduler: flags.Scheduler = None,
) -> None:
    """Train a bundle, with models for each set of inputs that the corpora have."""
    from firstlang.cli.printing import print_bundle
    from firstlang.models.bundle.storage import check_destination, load_bundle, save_bundle
    from firstlang.training.members.solvers.running import cluster
    from firstlang.training.progress import say
    from firstlang.training.train import train_bundle

    run = flags.start_run(recipe, seed, jobs, device)
    check_destination(out)
    with cluster(scheduler):
        bundle = train_bundle(corpora, options, run, dev)
    save_bundle(bundle, out)
    print_bundle(load_bundle(out), voters=False)
    say(f"Saved. Serve it with: firstlang serve --bundle {out}")
