"""What every POST route does around its own work: the key, the body, the queue and the reply.

These routes read their own bodies, to count them as they arrive; `app.openapi` describes them.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from fastapi import FastAPI, Request, Response
from firstlang.app.http.bodies import Body, parsed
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
        waiting = True

        def finish(job: Job) -> Response:
            return json_response(job.answer(lambda: waiting))

        def begin() -> Response | Job:
            job = plan(parsed(content))
            return job if job.lane else finish(job)

        with Body(service.bodies, request) as body:
            content = await body.json(items)
            try:
                outcome = await (usual if batch or len(content) <= QUICK_BYTES else service.long).run(request, begin)
                if isinstance(outcome, Response):
                    return outcome
                return await (outcome.lane or usual).run(request, lambda: finish(outcome))
            finally:
                waiting = False

    app.add_route(path, post, ["POST"])
    if not batch:
        app.state.quick_paths.add(path)


def add_upload_route(
    app: FastAPI, service: Service, path: str, field: str, lane: Lane, answer: Callable[[bytes, dict[str, Any]], Any]
) -> None:
    """`answer` gets the file in the form's `field`, and the form's other fields."""

    async def post(request: Request) -> Response:
        service.keys.check(request)
        lane.refuse_if_full()
        with Body(service.bodies, request) as body:
            file, fields = await body.upload(field)
            return await lane.run(request, lambda: json_response(answer(file, fields)))

    app.add_route(path, post, ["POST"])
