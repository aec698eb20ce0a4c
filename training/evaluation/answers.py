"""A bundle's answers for labelled documents, by the code that serves them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from firstlang.models.bundle.contents import Bundle, Figures
from firstlang.models.calibration.uncertainty import candidates
from firstlang.models.inference.options import Options, allowed_labels
from firstlang.models.inference.predictor import Predictor
from firstlang.models.inference.product import PRODUCT
from firstlang.models.inference.routing import Route
from firstlang.models.preparation import Reading
from firstlang.models.sample import IVECTOR, TEXT, TRACK_OF, TRACKS, TRANSCRIPT
from firstlang.training.data.corpus import Document, labelled_for
from firstlang.training.ensemble.assembly import embedded
from firstlang.training.evaluation import metrics
from firstlang.training.features.matrices import encodings
from firstlang.training.progress import task

PAIRS = ((TEXT, TRANSCRIPT), (TEXT, IVECTOR))


@dataclass(frozen=True)
class Scored:
    """One set of inputs, on documents that its models were not fitted on."""

    inputs: tuple[str, ...]
    labels: tuple[str, ...]
    documents: list[Document]
    targets: np.ndarray
    priors: np.ndarray  # (documents, labels), like the rest
    probabilities: dict[str, np.ndarray]  # by model
    candidates: dict[str, np.ndarray]
    default: str
    training_accuracy: dict[str, float] = field(default_factory=dict)  # of the networks

    @cached_property
    def figures(self) -> dict[str, Figures]:
        return {m: metrics.figures(p, self.candidates[m], self.targets) for m, p in self.probabilities.items()}

    @property
    def prior_figures(self) -> Figures:
        return metrics.figures(self.priors, candidates(self.priors, None), self.targets)

    def confusion(self, model: str) -> np.ndarray:
        return metrics.confusion(self.probabilities[model].argmax(axis=1), self.targets, len(self.labels))


def pool(folds: Sequence[Scored]) -> Scored:
    """The default is the one that most folds chose."""
    first = folds[0]
    folds = [fold for fold in folds if fold.labels == first.labels]
    models = [model for model in first.probabilities if all(model in fold.probabilities for fold in folds)]
    defaults = Counter(fold.default for fold in folds if fold.default in models)
    return Scored(
        first.inputs,
        first.labels,
        [document for fold in folds for document in fold.documents],
        np.concatenate([fold.targets for fold in folds]),
        np.concatenate([fold.priors for fold in folds]),
        {model: np.concatenate([fold.probabilities[model] for fold in folds]) for model in models},
        {model: np.concatenate([fold.candidates[model] for fold in folds]) for model in models},
        max(models, key=defaults.__getitem__),
        {m: float(np.mean([fold.training_accuracy[m] for fold in folds])) for m in first.training_accuracy},
    )


def score(bundle: Bundle, documents: Sequence[Document], options: Options) -> dict[str, Scored]:
    predictor = Predictor(bundle)
    documents = embedded(documents, bundle.vectors.embedder if bundle.vectors else None)
    present = {document.sample.inputs for document in documents}
    scored = {}
    for inputs in (*TRACKS.values(), *(pair for pair in PAIRS if pair in present)):
        if all(TRACK_OF[(name,)] in bundle.tracks for name in inputs):
            own = [document for document in documents if set(inputs) <= set(document.sample.inputs)]
            if own and (result := _score_inputs(predictor, inputs, own, options)):
                scored[TRACK_OF.get(inputs) or "+".join(TRACK_OF[(name,)] for name in inputs)] = result
    return scored


def _score_inputs(
    predictor: Predictor, inputs: tuple[str, ...], documents: list[Document], options: Options
) -> Scored | None:
    bundle, default = predictor.bundle, predictor.route(inputs)
    track = bundle.tracks.get(TRACK_OF.get(inputs, ""))
    routes = {name: predictor.route(inputs, name) for name in (track.models if track else ())}
    if len(inputs) > 1 and (product := predictor.route(inputs, PRODUCT)).labels == default.labels:
        routes[PRODUCT] = product
    if options.model:
        routes = {name: route for name, route in routes.items() if name == options.model}
    languages = [name for name in options.languages or default.labels if name in default.labels]
    documents, targets = labelled_for(TRACK_OF[inputs[:1]], tuple(languages), documents)
    if not documents or not routes:
        return None

    allowed = allowed_labels(languages, default.labels)
    columns = [default.labels.index(label) for label in languages]
    readings = _readings(bundle, documents, inputs)
    probabilities, chosen = {}, {}
    for name, route in routes.items():
        found = _probabilities(predictor, route, readings, options, None if allowed.all() else allowed)
        probabilities[name], chosen[name] = found[:, columns], candidates(found, route.thresholds)[:, columns]
    prior = np.exp(predictor.wanted_prior(default, options, allowed, []))[columns]
    priors = np.tile(prior / prior.sum(), (len(documents), 1))
    return Scored(
        inputs,
        tuple(languages),
        documents,
        targets,
        priors,
        probabilities,
        chosen,
        options.model or default.model,
    )


def _readings(bundle: Bundle, documents: list[Document], inputs: tuple[str, ...]) -> list[Reading]:
    readings = [bundle.preparation.read(replace(d.sample.only(inputs), encodings={})) for d in documents]
    encoders = {name: e.name for scorers in bundle.scorers.values() for name, e in scorers.encoders.items()}
    for name in set(encoders) & set(inputs):
        known = encodings(encoders[name], [reading.texts[name].string for reading in readings])
        for reading, encoding in zip(readings, known, strict=True):
            reading.encodings[name] = encoding
    return readings


def _probabilities(
    predictor: Predictor, route: Route, readings: list[Reading], options: Options, allowed: np.ndarray | None
) -> np.ndarray:
    log_prior = predictor.wanted_prior(route, options, allowed, [])
    rows = []
    with task(f"scoring with {route.model}", len(readings)) as advance:
        for reading in readings:
            rows.append(predictor.probabilities(route, reading, log_prior, allowed))
            advance()
    return np.array(rows)
