"""What every POST route does around its own work: the key, the body, the queue and the reply.

These routes read their own bodies, to count them as they arrive; `app.openapi` describes them.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from fastapi import FastAPI, Request, Response

from firstlang.app.http.bodies import Body, Upload, parsed
from firstlang.app.http.problems import json_response
from firstlang.app.http.queues import Lane
from firstlang.app.service import Service

QUICK_BYTES = 32_768  # a longer body would keep the event loop for more than a few milliseconds


class Job(NamedTuple):
    """`answer` gives the reply's content. It is passed a function that tells whether the client still waits."""

    answer: Callable[[Callable[[], bool]], Any]
    lane: Lane | None = None  # the queue that it moves to, if any


def add_json_route(app: FastAPI, service: Service, path: str, plan: Callable[[Any], Job], batch: bool = False) -> None:
    """`plan` checks the parsed body. With `batch`, that may hold as many inputs as a batch."""
    usual, items = (service.batches, service.settings.max_batch) if batch else (service.quick, 1)

    async def post(request: Request) -> Response:
        service.keys.check(request)
        usual.refuse_if_full()
        with Body(service.bodies, request) as body:
            content = await body.json(items)
            lane = usual if batch or len(content) <= QUICK_BYTES else service.long
            return await _answer(request, lane, lambda: plan(parsed(content)))

    app.add_route(path, post, ["POST"])
    if not batch:
        app.state.quick_paths.add(path)


def add_upload_route(
    app: FastAPI, service: Service, path: str, field: str, max_bytes: int, lane: Lane, plan: Callable[[Upload], Job]
) -> None:
    """`plan` reads the file in the form's `field`."""

    async def post(request: Request) -> Response:
        service.keys.check(request)
        lane.refuse_if_full()
        with Body(service.bodies, request) as body:
            upload = await body.upload(field, max_bytes)
            return await _answer(request, lane, lambda: plan(upload))

    app.add_route(path, post, ["POST"])


async def _answer(request: Request, lane: Lane, plan: Callable[[], Job]) -> Response:
    """The job is planned in `lane`, and done there unless it names another."""
    waiting = True

    def finish(job: Job) -> Response:
        return json_response(job.answer(lambda: waiting))

    def begin() -> Response | Job:
        job = plan()
        return job if job.lane else finish(job)

    try:
        outcome = await lane.run(request, begin)
        if isinstance(outcome, Response):
            return outcome
        return await (outcome.lane or lane).run(request, lambda: finish(outcome))
    finally:
        waiting = False
