"""A stand-in for an OpenAI-compatible server, on loopback. It can replay one large model's recorded answers."""

import csv
import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any


@dataclass
class Response:
    body: bytes
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class StandIn:
    respond: Callable[[dict[str, Any]], Response]
    url: str = ""
    requests: list[dict[str, Any]] = field(default_factory=list)  # each body, with its Authorization header added


def completion(content: Any, finish_reason: str = "stop") -> Response:
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": content}}
    return Response(
        json.dumps({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}).encode()
    )


def answer(probabilities: dict[str, Any], **more: Any) -> str:
    return json.dumps({"languages": [{"name": x, "probability": p} for x, p in probabilities.items()], **more})


def text_in(request: dict[str, Any]) -> str:
    return request["messages"][-1]["content"].partition("\n")[2].rpartition("\n")[0]


def replay(folder: Path) -> Callable[[dict[str, Any]], Response]:
    """`folder` is KUPA-KEYS's."""
    lines = map(json.loads, (folder / "model-labelled.jsonl").read_text(encoding="utf-8").splitlines())
    by_id = {line["id"]: line["probabilities"] for line in lines}
    with (folder / "top8.csv").open(encoding="utf-8", newline="") as file:
        by_text = {" ".join(row["text"].split()): by_id[row["id"]] for row in csv.DictReader(file)}
    return lambda request: completion(answer(by_text[" ".join(text_in(request).split())]))


@contextmanager
def standing_in(respond: Callable[[dict[str, Any]], Response]) -> Iterator[StandIn]:
    stand_in = StandIn(respond)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            stand_in.requests.append(request | {"authorization": self.headers["Authorization"]})
            response = stand_in.respond(request)
            with suppress(OSError):  # the caller may have given up
                self.send_response(response.status)
                headers = {"Content-Type": "application/json", "Content-Length": str(len(response.body))}
                for name, value in (headers | response.headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(response.body)

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        stand_in.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield stand_in
        finally:
            server.shutdown()
