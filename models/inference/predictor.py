"""The one way from a sample to a prediction, for evaluation, the command line and the server."""

from dataclasses import replace

import numpy as np
from firstlang.models.bundle.contents import Bundle
from firstlang.models.calibration.combiners import log_softmax
from firstlang.models.calibration.uncertainty import candidates
from firstlang.models.errors import InputError
from firstlang.models.inference import explaining
from firstlang.models.inference.options import Options, allowed_labels, prior_weights
from firstlang.models.inference.probing import check_probe
from firstlang.models.inference.product import lend
from firstlang.models.inference.routing import Route, find_route
from firstlang.models.inference.screening import check_sample, field_name, screen
from firstlang.models.members import encoder
from firstlang.models.members.gated.preparation import prepare
from firstlang.models.prediction import Notice, Passage, Prediction
from firstlang.models.preparation import Reading
from firstlang.models.sample import IVECTOR, MAX_CHARACTERS, OTHER, TRACK_OF, TRACKS, Sample

_NO_OPTIONS = Options()


class Predictor:
    def __init__(self, bundle: Bundle, max_characters: int = MAX_CHARACTERS, vector_hint: str = "") -> None:
        """`vector_hint` ends the warning `unfamiliar_vector`, with where the caller's users get one that works."""
        self.vector_hint = vector_hint
        self.bundle = bundle
        self.max_characters = max_characters
        self._routes: dict[tuple[tuple[str, ...], str | None], Route] = {}
        self._probed: set[tuple[str, str]] = set()

    def warm_up(self) -> None:
        """Compiles the loops and checks every model that needs no torch; the rest are checked on first use."""
        for name, track in self.bundle.tracks.items():
            for model in track.models:
                if not self.bundle.needs_torch(name, model):
                    self._probe(name, model)
        for name, guard in self.bundle.texts.items():
            sample = Sample(self.bundle.probe_text, self.bundle.probe_text)
            guard.is_unfamiliar(self.bundle.preparation.read(sample).texts[name])

    def predict(self, sample: Sample, options: Options = _NO_OPTIONS) -> Prediction:
        check_sample(self.bundle, sample, self.max_characters)
        reading = self.bundle.preparation.read(sample)
        inputs, notices = screen(self.bundle, sample, reading, self.vector_hint)
        route = self.route(inputs, options.model)
        allowed = None if options.languages is None else allowed_labels(options.languages, route.labels)
        log_prior = self.wanted_prior(route, options, allowed, notices)
        probabilities = self.probabilities(route, reading, log_prior, allowed)
        notices += route.notices
        if route.needs_torch:
            notices += self._cut_by_networks(route, reading)

        order = [i for i in np.argsort(-probabilities, kind="stable").tolist() if allowed is None or allowed[i]]
        values, chosen = probabilities.tolist(), candidates(probabilities, route.thresholds).tolist()
        return Prediction(
            track=TRACK_OF.get(inputs, "fusion"),
            model=route.model,
            bundle=self.bundle.name,
            inputs_used=[field_name(sample, name) for name in inputs],
            label=route.labels[order[0]],
            probabilities={route.labels[i]: values[i] for i in order},
            candidates=[route.labels[i] for i in order if chosen[i]],
            warnings=notices,
            explanation=self._explain(sample, route, log_prior, allowed, probabilities) if options.explain else None,
        )

    def route(self, inputs: tuple[str, ...], model: str | None = None) -> Route:
        key = (inputs, model)
        return self._routes.get(key) or self._routes.setdefault(key, find_route(self.bundle, inputs, model))

    def probabilities(
        self, route: Route, reading: Reading, log_prior: np.ndarray, allowed: np.ndarray | None = None
    ) -> np.ndarray:
        """In proportion to wanted prior x (p / corpus prior) ** alpha, multiplied over the route's factors."""
        evidence = 0.0
        for name, model_name in route.factors:
            self._probe(name, model_name)
            track = self.bundle.tracks[name]
            model = track.models[model_name]
            scores = self.bundle.scorers[track.scorers].scores(reading, model.members)
            own = allowed if allowed is None else _own_labels(allowed, route.labels, track.labels)
            log_ratios = model.combiner.log_probabilities(scores, own) - track.log_prior
            alpha = model.length.alpha(reading.length(TRACKS[name]))
            evidence = evidence + lend(alpha * log_ratios, track.labels, route.labels)
        return np.exp(log_softmax(log_prior + evidence / route.temperature))

    def wanted_prior(
        self, route: Route, options: Options, allowed: np.ndarray | None, notices: list[Notice]
    ) -> np.ndarray:
        """Log weights, -inf for a label that is not considered."""
        if options.priors is None:
            return route.log_prior if allowed is None else np.where(allowed, route.log_prior, -np.inf)
        weights = prior_weights(options.priors, route.labels, self.bundle.labels)
        weights = weights if allowed is None else np.where(allowed, weights, 0)
        if not (weights > 0).any():
            raise InputError("priors", f"give a weight above 0 to a label considered: {', '.join(route.labels)}")
        if unnamed := [route.labels[i] for i in np.flatnonzero(np.isnan(weights))]:
            notices.append(Notice("partial_priors", f"The priors give no weight to {', '.join(unnamed)}."))
        return np.log(weights, out=np.full(len(weights), -np.inf), where=weights > 0)

    def _probe(self, track: str, model: str) -> None:
        if (track, model) not in self._probed:
            check_probe(self.bundle, track, model)
            self._probed.add((track, model))

    def _cut_by_networks(self, route: Route, reading: Reading) -> list[Notice]:
        cut = set()
        for name, model in route.factors:
            scorers = self.bundle.scorers[self.bundle.tracks[name].scorers]
            for member in self.bundle.tracks[name].models[model].members:
                if network := scorers.gated.get(member):
                    if prepare(reading.texts[network.input].string, network.settings).cut:
                        cut.add(network.input)
                elif scorers.needs_torch([member]):
                    input = member.partition(":")[0]
                    if len(reading.texts[input].string) > encoder.MAX_CHARACTERS:
                        cut.add(input)
        return [Notice("text_cut", f"The neural model read only the start of the {name}.") for name in sorted(cut)]

    def _explain(
        self,
        sample: Sample,
        route: Route,
        log_prior: np.ndarray,
        allowed: np.ndarray | None,
        before: np.ndarray,
    ) -> list[Passage]:
        label = int(before.argmax())
        budget = explaining.NEURAL if route.needs_torch else explaining.LINEAR
        passages = []
        for name in (name for name in route.inputs if name != IVECTOR):

            def rescore(text: str, name: str = name) -> float:
                changed = replace(sample, encodings={}, **{name: text})  # type: ignore[arg-type]
                return float(
                    self.probabilities(route, self.bundle.preparation.read(changed), log_prior, allowed)[label]
                )

            text = getattr(sample, name)
            read = self.bundle.preparation.cut.get(name, len(text))
            passages += explaining.explain(name, text, read, float(before[label]), rescore, budget)
        return sorted(passages, key=lambda passage: -passage.effect)


def _own_labels(allowed: np.ndarray, labels: tuple[str, ...], own: tuple[str, ...]) -> np.ndarray | None:
    """Which of a factor's labels stand for an allowed one."""
    wanted = {label if label in own else OTHER for label, kept in zip(labels, allowed, strict=True) if kept}
    mask = np.array([label in wanted for label in own])
    return mask if mask.any() else None
