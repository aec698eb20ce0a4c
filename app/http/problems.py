"""Errors as RFC 9457 problem documents. None repeats a submitted text."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import Response
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from firstlang.models.errors import FirstlangError, InputError, LimitError

PROBLEM_JSON = "application/problem+json"
MOST_LISTED = 5
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_DETAILS = {
    404: "There is no such route; /docs lists them.",
    405: "This route takes another method; see /docs.",
}
_CURES = {
    "extra_forbidden": "is not a field of this route; check its spelling in /docs",
    "missing": "is missing; add it",
    "model_type": "must be a JSON object",
    "finite_number": "is not a finite number",
    "string_unicode": "holds half of a surrogate pair; send whole characters",
}


def json_response(
    content: Any,
    status: int = 200,
    media_type: str = "application/json",
    headers: Mapping[str, str] | None = None,
) -> Response:
    return Response(_encode(content), status, headers, media_type)


def problem(status: int, detail: str, field: str | None = None) -> dict[str, Any]:
    document = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    return {**document, "field": field} if field else document


def problem_of(error: FirstlangError) -> dict[str, Any]:
    if isinstance(error, InputError):
        return problem(413 if isinstance(error, LimitError) else 422, str(error), error.field)
    return problem(503, str(error))


def input_error(error: ValidationError) -> InputError:
    found = error.errors(include_input=False, include_url=False, include_context=False)
    found.sort(key=lambda item: item["type"] != "extra_forbidden")  # a misspelt field explains a missing one
    listed = [(_field(item["loc"]), _CURES.get(item["type"], item["msg"])) for item in found[:MOST_LISTED]]
    if listed[0][0].startswith("priors"):
        return InputError("priors", 'must be "uniform", or an object that gives labels finite weights of 0 or more')
    return InputError(listed[0][0], ". ".join([listed[0][1], *(f"{field}: {cure}" for field, cure in listed[1:])]))


def _field(location: tuple[int | str, ...]) -> str:
    # A name of that length is a text sent in the wrong place.
    steps = (f"[{s}]" if isinstance(s, int) else f".{s if len(s) <= 40 else '(a long name)'}" for s in location)
    return "".join(steps).removeprefix(".") or "body"


def problem_response(error: FirstlangError | HTTPException) -> Response:
    if isinstance(error, FirstlangError):
        document, headers = problem_of(error), None
    else:
        document, headers = problem(error.status_code, _DETAILS.get(error.status_code, error.detail)), error.headers
    return json_response(document, document["status"], PROBLEM_JSON, headers)
