"""OpenAPI for the routes that read their own bodies, with examples that work on the bundle in service."""

import re
from typing import Any

from pydantic import TypeAdapter

from firstlang.app.http.problems import PROBLEM_JSON
from firstlang.app.schemas import REPLIES, REQUESTS, BatchRequest, PersonItem
from firstlang.app.service import Service

ESSAY = (
    "In my opinion, living in a big city has more advantages than disadvantages. When I was a child I lived in small "
    "village, where everybody knew each other and nothing interesting was happening. I moved to the capital five "
    "years ago, and now I can't imagine to come back. Here I have a possibility to meet people from many countries, "
    "go to the theatre or take a course in photography. The buses run all night, so I don't need own car. Of course "
    "flats are much more expensive and I lose a lot of time in traffic, what is sometimes really annoying. The air "
    "is also worse, especially in winter. I think that it depends on the person, but for me the most important is "
    "that I can learn new things and find a job which I like."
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
    schemas = document["components"]["schemas"]
    schemas.update(_schemas(service.settings.max_batch))
    paths = {}
    for track, kind in REQUESTS.items():
        example = _example(track, service)
        one, many = _json(kind.__name__, example), _json(f"{track.title()}Batch", {"items": [{"id": "a", **example}]})
        paths[f"/predict/{track}"] = _operation(SUMMARIES[track], one, "Prediction")
        paths[f"/predict/{track}/batch"] = _operation("The same for many; a bad item fails alone", many, "Answers")
    person = _json("PersonRequest", {"items": _items(service)})
    paths["/predict/person"] = _operation("One answer from all of a person's texts and vectors", person, "Prediction")

    text = {"type": "string", "default": ""}  # an empty field counts as absent; without a default, /docs sends "string"
    fields = dict.fromkeys(("text", "transcript", "model", "languages", "priors"), text)
    flag = {"type": "boolean", "default": False}
    form = _form("audio", **fields, explain=flag, transcribe=flag)
    paths["/predict/audio"] = _operation("From a recording", form, "Prediction")
    paths["/embed/audio"] = _operation("A recording's vector", _form("audio"), "Embedding")
    paths["/read/document"] = _operation(
        "A document's text; its name gives its kind", _form("document"), "DocumentText"
    )

    if service.settings.api_keys:
        document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, operation in paths.items():
        operation["operationId"] = path[1:].replace("/", "_")
        operation["security"] = [{"key": []}] if service.settings.api_keys else []
    document["paths"] = {**{path: {"post": operation} for path, operation in paths.items()}, **document["paths"]}


def _schemas(max_batch: int) -> dict[str, Any]:
    """Every object has a name, which a generated client gives to its class."""
    kinds = [
        (kind.__name__, "validation", TypeAdapter(kind))
        for kind in (*REQUESTS.values(), BatchRequest, PersonItem, *REPLIES)
    ]
    _, definitions = TypeAdapter.json_schemas(kinds, ref_template="#/components/schemas/{model}")  # type: ignore[arg-type]
    schemas = definitions["$defs"]
    for schema in schemas.values():
        for field in schema["properties"].values():
            field.pop("default", None)  # a generated client would send it, and an item's would override its batch's

    def extend(name: str, base: dict[str, Any], **properties: Any) -> None:
        schemas[name] = {**base, "title": name, "properties": {**base["properties"], **properties}}

    batch, id = schemas.pop("BatchRequest"), schemas["Failed"]["properties"]["id"]
    for track, kind in REQUESTS.items():
        extend(item := f"{track.title()}Item", schemas[kind.__name__], id=id)
        extend(f"{track.title()}Batch", batch, items={"type": "array", "items": _ref(item), "maxItems": max_batch})
    extend(
        "PersonRequest",
        batch,
        items={"type": "array", "items": _ref("PersonItem"), "minItems": 1, "maxItems": max_batch},
    )
    schemas["PersonRequest"]["description"] = "Each item is a text, a transcript or a vector of one person, or several."
    extend("Answered", schemas["Prediction"], id=id)
    answers = {"type": "array", "items": {"oneOf": [_ref("Answered"), _ref("Failed")]}}
    schemas["Answers"] = {"title": "Answers", "type": "object", "required": ["items"], "properties": {"items": answers}}
    return schemas


def _json(schema: str, example: dict[str, Any]) -> dict[str, Any]:
    return {"application/json": {"schema": _ref(schema), "example": example}}


def _form(file: str, **fields: Any) -> dict[str, Any]:
    properties = {file: {"type": "string", "format": "binary"}, **fields}
    return {"multipart/form-data": {"schema": {"type": "object", "required": [file], "properties": properties}}}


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


def _items(service: Service) -> list[dict[str, Any]]:
    if "essay" not in service.bundle.tracks:
        return [_example("speech", service)]
    return [{"text": sentence} for sentence in re.split(r"(?<=\.)\s+", ESSAY)]


def _operation(summary: str, content: dict[str, Any], reply: str) -> dict[str, Any]:
    responses = {"200": {"description": "The answer", "content": {"application/json": {"schema": _ref(reply)}}}}
    for status, meaning in REFUSALS.items():
        responses[str(status)] = {
            "description": meaning,
            "content": {PROBLEM_JSON: {"schema": _ref("Problem")}},
        }
    body = {"required": True, "content": content}
    return {"summary": summary, "tags": ["predict"], "requestBody": body, "responses": responses}


def _ref(name: str) -> dict[str, str]:
    return {"$ref": f"#/components/schemas/{name}"}
