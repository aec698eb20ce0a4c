"""A bundle of each released format must open whole, with the same answers.

Never rebuild one. For a new format, add a folder beside them with `python -m tests.project.test_frozen`.
"""

import json
import os
import re
import tempfile
from pathlib import Path

import numpy as np
import pytest

import firstlang
from benchmarks.audio import encoded
from benchmarks.stand_in import answer, completion, standing_in, text_in
from firstlang.models import pretrained
from firstlang.models.audio.decoding import decode
from firstlang.models.audio.listening import embed
from firstlang.models.bundle.storage import FORMAT, load_bundle, save_bundle
from firstlang.models.inference.options import Options
from firstlang.models.inference.predictor import Predictor
from firstlang.models.sample import TRACKS, Sample
from firstlang.training.data import recordings
from tests.conftest import ROOT, need_encoder, trained
from tests.invented import hum, people

FROZEN = ROOT / "tests" / "frozen"
TEXT = "Such a possibility isn't well-known: we've 3.5 “whole” días in Kraków… 😀\r\nThey want to work!"
RECIPE = """
extends = "default"
spaces = ["rchar2", "rchar4.btc", "char3", "bow1", "pos2", "mixed2", "shape2", "func2", "miss2"]
svm_spaces = ["rchar3", "pos1"]
max_features = 60
mask_names = true
cut = { transcript = 100 }
coverage = "per_label"
[bayes]
spaces = { "token1.btc" = 1 }
traces = 2
[chunks]
spaces = { "token2.btc" = 1 }
[models]
llm = { tracks = ["essay"] }
merged = { kind = "stack", members = ["bayes", "chunks", "traces"], merge = true, tracks = ["essay"] }
weighted = { kind = "vote", weighted = true, size = 2 }
best = { kind = "stack", members = ["encoder"], tracks = ["essay"] }
paper = { kind = "gated", tracks = ["essay"], network = { units = 2, filters = 2, word_vectors = "random" } }
[models.gated]
tracks = ["transcript"]
network = { units = 2, filters = 2, epochs = 9, word_vectors = "random", word_gate = true, window = 8, balance = true }
"""
BASE = """
max_features = 60
sources = { train_only = ["written"] }
bayes = { spaces = { "token1.btc" = 1 } }
models = { stack = { members = ["bayes"], families = [["German", "Polish"]] } }
"""


def reply(request):
    return completion(
        answer({"Polish" if re.search("such|whole|possibility|develop", text_in(request)) else "Spanish": 0.7})
    )


def answers(folder):
    predictor = Predictor.from_environment(load_bundle(folder / "bundle"))
    vector = embed(predictor.bundle, decode((folder / "voice.flac").read_bytes())).ivector
    sample, found = Sample(TEXT * 4, TEXT, vector), {}
    requests = [(TRACKS[name], model) for name, track in predictor.bundle.tracks.items() for model in track.models]
    for inputs, model in [*requests, (("text", "ivector"), "product")]:
        found[f"{'+'.join(inputs)} {model}"] = predictor.predict(sample.only(inputs), Options(model)).as_dict()
    if (folder / "adapted").exists():
        found["adapted"] = (
            Predictor(load_bundle(folder / "adapted")).predict(Sample(f"<p>{TEXT.upper()}</p>")).as_dict()
        )
    return found


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_released_bundle_gives_its_answers(version, reader):
    reader.respond = reply
    need_encoder(pretrained.WHISPER)
    need_encoder("FacebookAI/roberta-base")
    expected = json.loads((FROZEN / f"format{version}" / "expected.json").read_text())
    found = answers(FROZEN / f"format{version}")
    assert list(found) == list(expected)
    for request, recorded in expected.items():
        assert found[request]["probabilities"] == pytest.approx(recorded["probabilities"], abs=2e-3), request
        assert found[request]["inputs_used"] == recorded["inputs_used"]


def freeze():
    folder, rng = FROZEN / f"format{FORMAT}", np.random.default_rng(0)
    folder.mkdir(parents=True)
    recordings.DIMENSION = 4
    rows = [
        {**p, "audio": f"{p['id']}.wav"} for p in people(12, ("text", "transcript"), ("Polish", "Spanish"), habit=0.05)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        for row in rows:
            (Path(scratch) / row["audio"]).write_bytes(encoded(hum(row["l1"], rng), "wav", "pcm_s16le"))
        save_bundle(load_bundle(trained(Path(scratch), rows, recipe=RECIPE)), folder / "bundle")
        pooled = [{**row, "source": ("written", "one", "two")[i // 12]} for i, row in enumerate(people(12))]
        base = firstlang.load(trained(Path(scratch), pooled, recipe=BASE))
        base.adapt([{**row, "text": row["text"][:60]} for row in people(3, labels=("Polish", "Turkish"), seed=1)]).save(
            folder / "adapted"
        )
    (folder / "voice.flac").write_bytes(encoded(hum("Polish", rng), "flac", "flac", rate=8000))
    (folder / "expected.json").write_text(json.dumps(answers(folder), indent=1) + "\n")


if __name__ == "__main__":
    with standing_in(reply) as server, tempfile.TemporaryDirectory() as cache:
        os.environ.update(FIRSTLANG_LLM_URL=server.url, FIRSTLANG_LLM_MODEL="stand-in", FIRSTLANG_CACHE_DIR=cache)
        freeze()
