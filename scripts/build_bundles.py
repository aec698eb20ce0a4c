"""Builds the shipped bundles: python -m scripts.build_bundles [FOLDER]. DATA names the real corpora's folder."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.data import learner_corpora
from firstlang.cli.progress import Terminal
from firstlang.models.bundle.contents import Bundle
from firstlang.models.bundle.storage import STARTER, load_bundle, save_bundle
from firstlang.models.sample import TEXT, TRANSCRIPT
from firstlang.training.progress import listening
from firstlang.training.recipe import load_recipe
from firstlang.training.run import Run
from firstlang.training.train import train_on


def with_speech_of(released: Bundle, essays: Bundle) -> Bundle:
    """Refitting would rename the extractor, and so void the vectors that users have kept."""
    tracks = {name: track for name, track in released.tracks.items() if name != "essay"}
    return replace(
        essays,
        tracks=essays.tracks | tracks,
        groups=essays.groups | {track.group: released.groups[track.group] for track in tracks.values()},
        preparation=replace(released.preparation, unformat=(TEXT,)),
        texts=essays.texts | {TRANSCRIPT: released.texts[TRANSCRIPT]},
        vectors=released.vectors,
        provenance=replace(essays.provenance, seen=np.union1d(essays.provenance.seen, released.provenance.seen)),
    )


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else STARTER.parent
    with listening(Terminal()):
        corpus = learner_corpora()
        for name in ("open", "starter"):
            bundle = train_on(corpus, Run(load_recipe(name).model_copy(update={"card_folds": 4})))
            save_bundle(with_speech_of(load_bundle(STARTER), bundle) if name == "starter" else bundle, folder / name)


if __name__ == "__main__":
    main()
