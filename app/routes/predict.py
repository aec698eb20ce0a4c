"""The JSON prediction routes, for one input, for a batch and for a person."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from fastapi import FastAPI

from firstlang.app.http.problems import problem_of
from firstlang.app.routes.posting import Job, add_json_route
from firstlang.app.schemas import REQUESTS, BatchRequest, Inputs, PersonItem, validated
from firstlang.app.service import Service
from firstlang.models.errors import FirstlangError, InputError
from firstlang.models.llm.queueing import in_order
from firstlang.models.sample import Sample

Item = tuple[Any, tuple[Sample, Inputs] | InputError]  # its id, and what it asks or why it can't be read


def add_routes(app: FastAPI, service: Service) -> None:
    for track, kind in REQUESTS.items():
        add_json_route(app, service, f"/predict/{track}", partial(_one, service, kind))
        add_json_route(app, service, f"/predict/{track}/batch", partial(_many, service, kind), batch=True)
    add_json_route(app, service, "/predict/person", partial(_person, service), batch=True)


def _one(service: Service, kind: type[Inputs], content: Any) -> Job:
    body = validated(kind, content)
    sample = body.sample()
    return Job(partial(service.predict, sample, body), service.lane_for((sample, body)))


def _many(service: Service, kind: type[Inputs], content: Any) -> Job:
    items = list(_read_items(_batch(service, content, "split the batch"), kind))
    lane = service.lane_for(*(asked for _, asked in items if not isinstance(asked, InputError)))

    def answer(awaited: Callable[[], bool]) -> dict[str, Any]:
        work, wanted = partial(_answer_item, service, awaited), (item for item in items if awaited())
        calling = lane and lane is service.calls
        return {"items": list(in_order(work, wanted, service.calls_at_once) if calling else map(work, wanted))}

    return Job(answer, lane)


def _person(service: Service, content: Any) -> Job:
    body, samples = _batch(service, content, "send the longest, or join them"), []
    for place, item in enumerate(body.items):
        try:
            samples.append(validated(PersonItem, item).sample())
        except InputError as error:
            raise InputError(f"items[{place}].{error.field}".removesuffix(".body"), error.problem) from None
    return Job(partial(service.predict_person, samples, body), service.lane_for(*((x, body) for x in samples)))


def _batch(service: Service, content: Any, cure: str) -> BatchRequest:
    batch = validated(BatchRequest, content)
    if len(batch.items) > (limit := service.settings.max_batch):
        raise InputError("items", f"has {len(batch.items):,} items and the limit is {limit:,}; {cure}")
    return batch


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
            body = validated(kind, {**shared, **item})
            yield id, (body.sample(), body)
        except InputError as error:
            yield id, error


def _answer_item(service: Service, awaited: Callable[[], bool], item: Item) -> dict[str, Any]:
    id, asked = item
    try:
        if isinstance(asked, InputError):
            raise asked
        return {"id": id, **service.predict(*asked, awaited)}
    except FirstlangError as error:
        return {"id": id, "error": problem_of(error)}
