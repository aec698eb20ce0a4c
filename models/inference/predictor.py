"""The one way from a sample to a prediction, for Python, the commands, evaluation and the server."""

from dataclasses import dataclass, replace

import numpy as np
from firstlang.models.bundle.contents import Bundle
from firstlang.models.calibration.combiners import log_softmax
from firstlang.models.calibration.uncertainty import candidates
from firstlang.models.codes import codes_of
from firstlang.models.inference import explaining
from firstlang.models.inference.factor import Factor
from firstlang.models.inference.options import Options, Wanted, wanted_labels
from firstlang.models.inference.probing import check_probe
from firstlang.models.inference.product import lend
from firstlang.models.inference.routing import Route, find_route
from firstlang.models.inference.screening import check_sample, field_name, screen
from firstlang.models.members.member import Cost
from firstlang.models.prediction import Passage, Prediction
from firstlang.models.preparation import NO_SERVICES, PreparedSample, Services
from firstlang.models.sample import IVECTOR, MAX_CHARACTERS, OTHER, TRACK_OF, TRACKS, Sample

_NO_OPTIONS = Options()


@dataclass
class Predictor:
    bundle: Bundle
    max_characters: int = MAX_CHARACTERS
    vector_hint: str = ""  # ends the warning `unfamiliar_vector`, with where the caller's users get one that works
    services: Services = NO_SERVICES

    def __post_init__(self) -> None:
        self._routes: dict[tuple[tuple[str, ...], str | None], Route] = {}
        self._probed: set[tuple[str, str]] = set()

    def warm_up(self) -> None:
        """Compiles the loops and checks every light model; the rest are checked on first use."""
        for name, track in self.bundle.tracks.items():
            for model in track.models:
                if self.bundle.cost(name, model) == Cost.LIGHT:
                    self._probe(Factor.of(self.bundle, name, model))
        prepared = self.bundle.preparation.prepare(Sample(self.bundle.probe_text, self.bundle.probe_text))
        for name, guard in self.bundle.texts.items():
            guard.is_unfamiliar(prepared.texts[name])

    def predict(self, sample: Sample, options: Options = _NO_OPTIONS) -> Prediction:
        check_sample(self.bundle, sample, self.max_characters)
        prepared = self.bundle.preparation.prepare(sample, self.services)
        inputs, notices = screen(self.bundle, sample, prepared, self.vector_hint)
        route = self.route(inputs, self._model_for(inputs, sample, options.model))
        wanted = wanted_labels(options, route.labels, route.log_prior, self.bundle.labels)
        probabilities = self._probabilities(route, prepared, wanted)
        notices += (*wanted.notices, *route.notices)
        notices += dict.fromkeys(n for f in route.factors for member in f.members for n in member.notices(prepared))

        labels, allowed = route.labels, wanted.allowed
        order = [i for i in np.argsort(-probabilities, kind="stable").tolist() if allowed is None or allowed[i]]
        values, chosen = probabilities.tolist(), candidates(probabilities, route.thresholds).tolist()
        return Prediction(
            track=TRACK_OF.get(inputs, "fusion"),
            model=route.model,
            bundle=self.bundle.name,
            inputs_used=[field_name(sample, name) for name in inputs],
            label=labels[order[0]],
            probabilities={labels[i]: values[i] for i in order},
            candidates=[labels[i] for i in order if chosen[i]],
            warnings=notices,
            codes=codes_of(labels if allowed is None else (labels[i] for i in sorted(order))),
            explanation=self._explain(sample, route, wanted, probabilities) if options.explain else None,
        )

    def route(self, inputs: tuple[str, ...], model: str | None = None) -> Route:
        key = (inputs, model)
        return self._routes.get(key) or self._routes.setdefault(key, find_route(self.bundle, inputs, model))

    def _model_for(self, inputs: tuple[str, ...], sample: Sample, model: str | None) -> str | None:
        """A model that only joins inputs, as `early` does, gives way to the default when one of them was left out."""
        tracks = [TRACKS[name] for name, track in self.bundle.tracks.items() if model in track.models] if model else []
        sent, left = (any(set(own) <= set(given) for own in tracks) for given in (sample.inputs, inputs))
        return None if sent and not left else model

    def _probabilities(self, route: Route, prepared: PreparedSample, wanted: Wanted) -> np.ndarray:
        """In proportion to the wanted prior times each factor's evidence."""
        evidence = 0.0
        for factor in route.factors:
            self._probe(factor)
            own = None if wanted.allowed is None else _own_labels(wanted.allowed, route.labels, factor.track.labels)
            evidence = evidence + lend(factor.evidence(prepared, own), factor.track.labels, route.labels)
        return np.exp(log_softmax(wanted.log_prior + evidence / route.temperature))

    def _probe(self, factor: Factor) -> None:
        if (factor.track_name, factor.name) not in self._probed:
            check_probe(self.bundle, factor)
            self._probed.add((factor.track_name, factor.name))

    def _explain(self, sample: Sample, route: Route, wanted: Wanted, before: np.ndarray) -> list[Passage]:
        label = int(before.argmax())
        budget = explaining.LINEAR if route.cost == Cost.LIGHT else explaining.NEURAL
        passages = []
        for name in (name for name in route.inputs if name != IVECTOR):

            def rescore(text: str, name: str = name) -> float:
                changed = self.bundle.preparation.prepare(replace(sample, **{name: text}))  # type: ignore[arg-type]
                return float(self._probabilities(route, changed, wanted)[label])

            text = getattr(sample, name)
            read = self.bundle.preparation.cut.get(name, len(text))
            passages += explaining.explain(name, text, read, float(before[label]), rescore, budget)
        return sorted(passages, key=lambda passage: -passage.effect)


def _own_labels(allowed: np.ndarray, labels: tuple[str, ...], own: tuple[str, ...]) -> np.ndarray | None:
    """Which of a factor's labels stand for an allowed one."""
    wanted = {label if label in own else OTHER for label, kept in zip(labels, allowed, strict=True) if kept}
    mask = np.array([label in wanted for label in own])
    return mask if mask.any() else None
