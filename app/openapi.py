"""OpenAPI for the routes that read their own bodies, with examples that work on the bundle in service."""

from typing import Any

from firstlang.app.http.problems import PROBLEM_JSON
from firstlang.app.schemas import REPLIES, REQUESTS, BatchRequest
from firstlang.app.service import Service
from pydantic import TypeAdapter

ESSAY = (
    "In my opinion, to live in a big city has more advantages than disadvantages. When I was child I lived in a "
    "small village, where everybody knew each other and nothing interesting was happening. Since five years I am "
    "living in the capital, and I can't imagine to come back. Here I have possibility to meet people from all the "
    "world, go to the theatre or make a course of photography. Of course the flats are more expensive and I lose "
    "a lot of time in traffic, but it depends of the person what is more important. For me the most important is "
    "that I can develop myself and find a job which gives me satisfaction."
)
TRANSCRIPT = (
    "er yes i think that the best way for learning a language is to go in the country because er when you are "
    "there you must speak all the day with the people and erm in the school we did only the grammar so i was not "
    "able to say nothing when i arrived but after some months it was much more easy for me and now "
    "i am working in english every day so erm yes i would say to everybody just go and try"
)
SUMMARIES = {
    "essay": "From an essay",
    "speech": "From a transcript, an i-vector, or both",
    "fusion": "From two or more of an essay, a transcript and an i-vector",
}
REFUSALS = {
    400: "The body can't be parsed",
    401: "The API key is missing or wrong",
    408: "The body came too slowly",
    413: "An upload is past its limit",
    415: "Wrong Content-Type",
    422: "A field can't be used",
    503: "The queue is full, or an extra or encoder is missing",
}


def describe(document: dict[str, Any], service: Service) -> None:
    kinds = [(kind.__name__, "validation", TypeAdapter(kind)) for kind in (*REQUESTS.values(), BatchRequest, *REPLIES)]
    _, definitions = TypeAdapter.json_schemas(kinds, ref_template="#/components/schemas/{model}")  # type: ignore[arg-type]
    schemas = document["components"]["schemas"]
    schemas.update(definitions["$defs"])
    batch = schemas.pop("BatchRequest")
    id = {"id": schemas["Failed"]["properties"]["id"]}
    answers = {"type": "array", "items": {"anyOf": [_extended(schemas["Prediction"], id), _ref("Failed")]}}
    batch_reply = {"type": "object", "required": ["items"], "properties": {"items": answers}}

    paths = {}
    for track, kind in REQUESTS.items():
        example = _example(track, service)
        items = {
            "type": "array",
            "items": _extended(schemas[kind.__name__], id),
            "maxItems": service.settings.max_batch,
        }
        one = {"application/json": {"schema": _ref(kind.__name__), "example": example}}
        many = {
            "application/json": {
                "schema": _extended(batch, {"items": items}),
                "example": {"items": [{"id": "a", **example}]},
            }
        }
        paths[f"/predict/{track}"] = _operation(SUMMARIES[track], one, _ref("Prediction"))
        paths[f"/predict/{track}/batch"] = _operation("The same for many; a bad item fails alone", many, batch_reply)

    form = {
        "type": "object",
        "required": ["audio"],
        "properties": {"audio": {"type": "string", "format": "binary"}},
    }
    fields = {
        name: {"type": "string", "default": ""} for name in ("text", "transcript", "model", "languages", "priors")
    }
    with_fields = _extended(form, {**fields, "explain": {"type": "boolean", "default": False}})
    paths["/predict/audio"] = _operation(
        "From a recording", {"multipart/form-data": {"schema": with_fields}}, _ref("Prediction")
    )
    paths["/embed/audio"] = _operation(
        "A recording's vector", {"multipart/form-data": {"schema": form}}, _ref("Embedding")
    )

    if service.settings.api_keys:
        document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, operation in paths.items():
        operation["operationId"] = path[1:].replace("/", "_")
        operation["security"] = [{"key": []}] if service.settings.api_keys else []
    document["paths"] = {
        **{path: {"post": operation} for path, operation in paths.items()},
        **document["paths"],
    }


def _example(track: str, service: Service) -> dict[str, Any]:
    example: dict[str, Any] = {} if track == "speech" else {"text": ESSAY}
    if track != "essay":
        example["transcript"] = TRANSCRIPT
        if vectors := service.bundle.vectors:
            example |= {
                "ivector": [float(f"{x:.4g}") for x in vectors.example],
                "extractor": vectors.extractor,
            }
    return example


def _operation(summary: str, content: dict[str, Any], reply: dict[str, Any]) -> dict[str, Any]:
    responses = {"200": {"description": "The answer", "content": {"application/json": {"schema": reply}}}}
    for status, meaning in REFUSALS.items():
        responses[str(status)] = {
            "description": meaning,
            "content": {PROBLEM_JSON: {"schema": _ref("Problem")}},
        }
    body = {"required": True, "content": content}
    return {"summary": summary, "tags": ["predict"], "requestBody": body, "responses": responses}


def _extended(schema: dict[str, Any], properties: dict[str, Any]) -> dict[str, Any]:
    return {**schema, "properties": {**schema["properties"], **properties}}


def _ref(name: str) -> dict[str, str]:
    return {"$ref": f"#/components/schemas/{name}"}
