"""What the routes share: the predictor, the queues, the metrics and the API keys."""

from collections.abc import Callable, Sequence
from typing import Any

from firstlang.app.calling import AWAITED
from firstlang.app.http.bodies import Bodies
from firstlang.app.http.keys import Keys
from firstlang.app.http.queues import Lane, QuickLane
from firstlang.app.schemas import Choices
from firstlang.app.settings import Settings, served_predictor, serves_starter
from firstlang.app.telemetry.metrics import Metrics
from firstlang.models.members.member import Cost
from firstlang.models.prediction import Prediction
from firstlang.models.sample import Sample


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.predictor = settings, served_predictor(settings)
        self.bundle = bundle = self.predictor.bundle
        self.is_starter = serves_starter(settings)
        self.predictor.warm_up()
        self.metrics = Metrics(bundle.name)
        self.keys = Keys(settings.api_keys)
        self.bodies = Bodies(settings, len(bundle.labels), bundle.vectors.length if bundle.vectors else 0)
        self.quick = QuickLane("prediction", settings.max_waiting, retry_after=1)
        self.long = Lane("long text", settings.max_waiting, retry_after=2)
        self.batches = Lane("batch", settings.max_waiting_slow, retry_after=2)
        self.slow = Lane("explain and neural", settings.max_waiting_slow, retry_after=5)
        self.audio = Lane("audio", settings.max_waiting_slow, retry_after=10)
        self.documents = Lane("document", settings.max_waiting_slow, retry_after=5)
        self.calls: Lane | None = None
        self.calls_at_once = 1
        if client := self.predictor.services.language_model:
            client.on_call = self.metrics.count_call
            self.calls_at_once = client.settings.concurrency
            # A thread for each place, so that all waiting is in the client, where it counts towards the time limit.
            places = self.calls_at_once + settings.max_waiting_slow
            self.calls = Lane("language model", places, retry_after=10, threads=places)

    def predict(self, sample: Sample, choices: Choices, awaited: Callable[[], bool]) -> dict[str, Any]:
        AWAITED.set(awaited)
        return self._counted([sample], self.predictor.predict(sample, choices.options(self.settings.priors)))

    def predict_person(self, items: list[Sample], choices: Choices, awaited: Callable[[], bool]) -> dict[str, Any]:
        AWAITED.set(awaited)
        return self._counted(items, self.predictor.predict_person(items, choices.options(self.settings.priors)))

    def _counted(self, samples: Sequence[Sample], prediction: Prediction) -> dict[str, Any]:
        self.metrics.count_prediction(samples, prediction)
        return prediction.as_dict()

    def lane_for(self, *asked: tuple[Sample, Choices]) -> Lane | None:
        """Where these predictions must wait, if they are too slow for the queue that they came by."""
        lane = None
        for sample, choices in asked:
            cost = self.predictor.cost(choices.model)
            if cost == Cost.REMOTE and (sample.text is not None or sample.transcript is not None):
                return self.calls or self.slow
            if cost != Cost.LIGHT or choices.explain:
                lane = self.slow
        return lane
