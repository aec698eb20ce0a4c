"""Rewrites the example requests that hold a vector, which belongs to one build of the starter."""

import json
from pathlib import Path

from firstlang.app.openapi import ESSAY, TRANSCRIPT
from firstlang.models.audio.decoding import decode
from firstlang.models.audio.listening import embed
from firstlang.models.bundle.storage import STARTER, load_bundle

EXAMPLES = Path(__file__).parent.parent / "examples"


def main() -> None:
    sample = embed(load_bundle(STARTER), decode((EXAMPLES / "speech.ogg").read_bytes()))
    vector = {"extractor": sample.extractor, "ivector": [round(x, 3) for x in sample.ivector.tolist()]}  # type: ignore[union-attr]
    for name, request in {"fusion": {"text": ESSAY}, "speech": {"transcript": TRANSCRIPT}}.items():
        (EXAMPLES / f"{name}.json").write_text(json.dumps(request | vector) + "\n")


if __name__ == "__main__":
    main()
