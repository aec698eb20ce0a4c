"""The JSON prediction routes, for one input and for a batch."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from fastapi import FastAPI
from firstlang.app.http.problems import problem_of
from firstlang.app.routes.posting import Job, add_json_route
from firstlang.app.schemas import REQUESTS, BatchRequest, Inputs, validated
from firstlang.app.service import Service
from firstlang.models.errors import FirstlangError, InputError

Item = tuple[Any, Inputs | InputError]  # its id, and what it asks or why it can't be read


def add_routes(app: FastAPI, service: Service) -> None:
    for track, kind in REQUESTS.items():
        add_json_route(app, service, f"/predict/{track}", partial(_one, service, kind))
        add_json_route(app, service, f"/predict/{track}/batch", partial(_many, service, kind), batch=True)


def _one(service: Service, kind: type[Inputs], content: Any) -> Job:
    body = validated(kind, content)
    sample = body.sample()
    return Job(lambda _: service.predict(sample, body), service.lane_for(body))


def _many(service: Service, kind: type[Inputs], content: Any) -> Job:
    batch = validated(BatchRequest, content)
    if len(batch.items) > (limit := service.settings.max_batch):
        raise InputError("items", f"has {len(batch.items):,} items and the limit is {limit:,}; split the batch")
    items = list(_read_items(batch, kind))
    lanes = (service.lane_for(body) for _, body in items if not isinstance(body, InputError))

    def answer(awaited: Callable[[], bool]) -> dict[str, Any]:
        return {"items": [_answer_item(service, *item) for item in items if awaited()]}

    return Job(answer, next(filter(None, lanes), None))


def _read_items(batch: BatchRequest, kind: type[Inputs]) -> Iterator[Item]:
    shared = batch.model_dump(exclude={"items"}, exclude_unset=True)
    for place, item in enumerate(batch.items):
        id = None
        try:
            if not isinstance(item, dict):
                raise InputError(f"items[{place}]", "must be a JSON object")
            if type(given := item.pop("id", None)) not in (str, int, type(None)):
                raise InputError("id", "must be a string or a whole number")
            id = given
            yield id, validated(kind, {**shared, **item})
        except InputError as error:
            yield id, error


def _answer_item(service: Service, id: Any, body: Inputs | InputError) -> dict[str, Any]:
    try:
        if isinstance(body, InputError):
            raise body
        return {"id": id, **service.predict(body.sample(), body)}
    except FirstlangError as error:
        return {"id": id, "error": problem_of(error)}
