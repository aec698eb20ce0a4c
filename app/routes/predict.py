"""The JSON prediction routes. They read their own bodies, to count them as they arrive and to spare
FastAPI's second pass over the reply; `app.openapi` describes them."""

from typing import Any

from fastapi import FastAPI, Request, Response
from firstlang.app.http.bodies import read_json
from firstlang.app.http.problems import json_response, problem_of
from firstlang.app.schemas import REQUESTS, BatchRequest, Inputs, validated
from firstlang.app.service import Service
from firstlang.models.errors import FirstlangError, InputError


def add_routes(app: FastAPI, service: Service) -> None:
    for track, kind in REQUESTS.items():
        _add_track(app, service, track, kind)


def _add_track(app: FastAPI, service: Service, track: str, kind: type[Inputs]) -> None:
    async def one(request: Request) -> Response:
        service.authorise(request)
        with service.quick:
            body = validated(kind, await read_json(request, service.settings))
            if not service.is_slow(body):
                return json_response(await service.quick.run(service.predict, body.sample(), body))
        with service.slow:
            return json_response(await service.slow.run(service.predict, body.sample(), body))

    async def many(request: Request) -> Response:
        service.authorise(request)
        with service.batches:
            batch = validated(BatchRequest, await read_json(request, service.settings))
            if len(batch.items) > (limit := service.settings.max_batch):
                raise InputError("items", f"has {len(batch.items):,} items and the limit is {limit:,}; split the batch")
            items = await service.batches.run(_read_items, batch, kind)
            if not any(service.is_slow(body) for _, body in items if not isinstance(body, InputError)):
                return await service.batches.run(_answer_items, service, items)
        with service.slow:
            return await service.slow.run(_answer_items, service, items)

    app.add_route(f"/predict/{track}", one, ["POST"])
    app.add_route(f"/predict/{track}/batch", many, ["POST"])


def _read_items(batch: BatchRequest, kind: type[Inputs]) -> list[tuple[Any, Inputs | InputError]]:
    shared = batch.model_dump(exclude={"items"}, exclude_unset=True)
    items: list[tuple[Any, Inputs | InputError]] = []
    for place, item in enumerate(batch.items):
        id = None
        try:
            if not isinstance(item, dict):
                raise InputError(f"items[{place}]", "must be a JSON object")
            if type(given := item.pop("id", None)) not in (str, int, type(None)):
                raise InputError("id", "must be a string or a whole number")
            id = given
            items.append((id, validated(kind, {**shared, **item})))
        except InputError as error:
            items.append((id, error))
    return items


def _answer_items(service: Service, items: list[tuple[Any, Inputs | InputError]]) -> Response:
    answers = []
    for id, body in items:
        try:
            if isinstance(body, InputError):
                raise body
            answers.append({"id": id, **service.predict(body.sample(), body)})
        except FirstlangError as error:
            answers.append({"id": id, "error": problem_of(error)})
    return json_response({"items": answers})
