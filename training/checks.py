"""What is said of a recipe and a corpus before any fitting."""

from firstlang.models.sample import TRACKS
from firstlang.training.data.corpus import Corpus
from firstlang.training.data.readers.builtin import LEARNERS
from firstlang.training.data.sources import labelling_notes, trains_only, warn_if_labels_follow_source
from firstlang.training.members.kinds import check_kinds
from firstlang.training.progress import say, warn
from firstlang.training.run import Run


def check_run(corpus: Corpus, run: Run) -> None:
    check_kinds(run.recipe)
    for note in labelling_notes(corpus.documents):
        warn(note)
    sources = run.recipe.sources
    always_train = trains_only(corpus.documents, sources.train_only)
    if always_train.all():
        warn(f"every source only trains, as the model-written {LEARNERS} does; add real texts to calibrate on")
    elif always_train.any():
        names = dict.fromkeys(d.source for d, apart in zip(corpus.documents, always_train, strict=True) if apart)
        listed = ", ".join(f"the model-written {name}" if name == LEARNERS else name for name in names)
        say(f"{listed} only trains. The models are normalised and calibrated on the rest, and have uniform priors.")
    elif sources.train_only:
        warn(
            f"the recipe trains only on {', '.join(sources.train_only)}, which is absent, so all corpora are used alike"
        )

    if not sources.centre and sources.others_train != ():
        for track in (track for track in corpus.labels if len(TRACKS[track]) == 1):
            if own := [
                d for d, apart in zip(corpus.documents, always_train, strict=True) if d.has(track) and not apart
            ]:
                warn_if_labels_follow_source(own, track)
