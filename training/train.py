"""Training a bundle to keep, with the figures that its card gives."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from firstlang.models.bundle.contents import Bundle, Track
from firstlang.models.bundle.strangers import recalls
from firstlang.models.inference.options import Options
from firstlang.models.sample import label_key
from firstlang.training.checks import check_run
from firstlang.training.data.corpus import DEV, TRAIN, Corpus
from firstlang.training.data.loading import CorpusOptions, load_corpus
from firstlang.training.data.readers.table import Source
from firstlang.training.ensemble.assembly import fit_bundle, with_probes
from firstlang.training.evaluation.answers import Scored
from firstlang.training.evaluation.held_out import OTHER_WORDS, Evaluation, for_training, on_folds
from firstlang.training.run import Run


def train_bundle(sources: Sequence[Source], options: CorpusOptions, run: Run, dev: Source | None = None) -> Bundle:
    return train_on(load_corpus(sources, options, dev), run)


def train_on(corpus: Corpus, run: Run) -> Bundle:
    check_run(corpus, run)
    fitted_on, judges = for_training(corpus, run)
    bundle = with_probes(fit_bundle(fitted_on, run, judges))
    if not run.recipe.card_folds:
        return bundle
    return with_figures(bundle, on_folds(corpus.part(TRAIN, DEV), run, run.recipe.card_folds, Options()))


def with_figures(bundle: Bundle, evaluation: Evaluation) -> Bundle:
    return replace(bundle, tracks={name: _measured(name, t, evaluation) for name, t in bundle.tracks.items()})


def _measured(name: str, track: Track, evaluation: Evaluation) -> Track:
    scored, notes = evaluation.tracks[name], list(track.notes)
    grouped = any(document.group for document in scored.documents)
    method = evaluation.method if grouped else evaluation.method.removesuffix(" of whole groups")
    if name == "ivector" and OTHER_WORDS in evaluation.tracks:
        notes.append(
            f"On whole recordings of unseen speakers, accuracy is {scored.figures[track.default].accuracy:.3f}. "
            "Where all speakers read one passage, that flatters the model."
        )
        scored, method = evaluation.tracks[OTHER_WORDS], f"{method}, on other words than those trained on"
    priors = scored.prior_figures
    verdict = "beats" if scored.figures[track.default].log_loss < priors.log_loss else "does not beat"
    notes.append(
        f"The priors alone give accuracy {priors.accuracy:.3f} and log loss {priors.log_loss:.3f}; "
        f"the default model {verdict} that log loss."
    )
    models = {m: replace(model, figures=scored.figures[m]) for m, model in track.models.items()}
    by_source = all(document.group == label_key(document.source) for document in scored.documents)
    strangers = scored.recalls_by_source(track.default) if by_source and "whole groups" in method else {}
    hints = tuple(
        _with_options(scored, track.default, source, list(recalls(own)))
        for source, own in strangers.items()
        if len(recalls(own)) > 1
    )
    return replace(track, models=models, measured_by=method, notes=tuple(notes), strangers=strangers, hints=hints)


def _with_options(scored: Scored, model: str, source: str, languages: list[str]) -> str:
    """What `languages` and `priors` would have given, on a held-out corpus's main languages."""
    own = np.array([document.source == source for document in scored.documents])
    own &= np.isin(scored.targets, [scored.labels.index(label) for label in languages])
    counts, ratios = (
        np.bincount(scored.targets[own], minlength=len(scored.labels)),
        (scored.probabilities[model] / scored.priors)[own],
    )
    plain, named, weighed = (
        (found.argmax(axis=1) == scored.targets[own]).mean()
        for found in (
            scored.probabilities[model][own],
            scored.probabilities[model][own] * (counts > 0),
            ratios * counts,
        )
    )
    return (
        f"On the {len(languages)} main languages of {source}, accuracy is {plain:.2f}. "
        f"Naming them in `languages` makes it {named:.2f}, and giving their shares as `priors` {weighed:.2f}. "
        f"Always the largest gives {counts.max() / own.sum():.2f}."
    )
