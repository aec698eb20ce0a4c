"""Training a bundle to keep, with the figures that its card gives."""

from dataclasses import replace

from firstlang.models.bundle.contents import Bundle, Track
from firstlang.models.inference.options import Options
from firstlang.training.data.corpus import DEV, TRAIN, Corpus
from firstlang.training.ensemble.assembly import fit_bundle, with_probes
from firstlang.training.ensemble.cohort import Run
from firstlang.training.evaluation.held_out import OTHER_WORDS, Evaluation, for_training, on_folds


def train_bundle(corpus: Corpus, run: Run) -> Bundle:
    fitted_on, dev = for_training(corpus, run)
    bundle = with_probes(fit_bundle(fitted_on, run, dev))
    if not run.recipe.card_folds:
        return bundle
    evaluation = on_folds(corpus.part(TRAIN, DEV), run, run.recipe.card_folds, Options())
    return replace(bundle, tracks={name: _measured(name, t, evaluation) for name, t in bundle.tracks.items()})


def _measured(name: str, track: Track, evaluation: Evaluation) -> Track:
    scored, notes = evaluation.tracks[name], []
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
    return replace(track, models=models, measured_by=method, notes=tuple(notes))
