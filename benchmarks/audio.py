"""Recordings: speed, the same answer in any format, and the vector guard: python -m benchmarks.audio"""

import io
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import av
import numpy as np
import torch
from scipy.signal import resample_poly

from benchmarks.data import DATA, corpus_at, print_table
from firstlang.models.audio import whisper
from firstlang.models.audio.decoding import RATE, decode
from firstlang.models.audio.listening import embed
from firstlang.models.bundle.contents import Vectors
from firstlang.models.inference.predictor import Predictor
from firstlang.models.vectors import unit_length
from firstlang.training.data.corpus import Corpus, Document
from firstlang.training.ensemble.assembly import embedded, fit_bundle
from firstlang.training.evaluation.held_out import outer_splits
from firstlang.training.recipe import Recipe
from firstlang.training.run import Run

NINE = ["Arabic", "Dutch", "English", "French", "Korean", "Mandarin", "Portuguese", "Russian", "Spanish"]
JOINED = Run(Recipe.model_validate({"name": "audio", "penalties": [0.1, 0.4, 1.5], "models": {"joined": {}}}))
SPEAKERS = 60
WIDE = 44_100


def encoded(samples: np.ndarray, container: str, codec: str, layout: str = "mono", rate: int = WIDE) -> bytes:
    """`samples` at the training rate, as a file that a user might send."""
    data = io.BytesIO()
    with av.open(data, "w", format=container) as file:
        stream: Any = file.add_stream(codec, rate=rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(resample_poly(samples, rate, RATE).astype(np.float32)[None], "flt", "mono")
        frame.sample_rate = rate
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return data.getvalue()


def median_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(7):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def first_fold(corpus: Corpus) -> tuple[Predictor, list[Document]]:
    split = outer_splits(corpus.documents, 5, 0)[0][0]
    train, held = ([corpus.documents[i] for i in rows] for rows in (split.train, split.held))
    return Predictor(fit_bundle(corpus.with_documents(train), JOINED)), held


def guard_shares(vectors: Vectors, real: list[Document]) -> list[float]:
    rng, size = np.random.default_rng(0), (500, vectors.length)
    scales = rng.choice([-1, 1], (size[0], 1)) * 10 ** rng.uniform(-6, 6, (size[0], 1))
    made_up = [
        np.ones(size),
        rng.uniform(0, 1, size),
        rng.uniform(-1, 1, size),
        rng.normal(size=size),
        np.linspace(rng.uniform(-1, 1, size[0]), rng.uniform(-1, 1, size[0]), size[1], axis=1),
    ]
    sets = [np.array([d.sample.ivector for d in embedded(real, vectors.embedder)]), *(v * scales for v in made_up)]
    return [float(np.mean([vectors.guard.is_unfamiliar(vector) for vector in unit_length(v)])) for v in sets]


def main() -> None:
    predictor, held = first_fold(corpus_at(DATA / "accent-archive" / "recordings.csv", languages=NINE))

    def label(data: bytes) -> str:
        return predictor.predict(embed(predictor.bundle, decode(data))).label

    files = [Path(document.audio or "").read_bytes() for document in held[:: len(held) // SPEAKERS + 1]]
    same = []
    for data in files:
        samples, original = decode(data), label(data)
        forms = [
            encoded(samples, "wav", "pcm_s16le", "stereo"),
            encoded(samples, "mp3", "libmp3lame"),
            encoded(samples / 10, "wav", "pcm_s16le"),
        ]
        same.append([label(form) == original for form in forms])
    header = ["Unseen speakers", "44.1 kHz stereo WAV", "MP3", "20 dB quieter", "All three"]
    print_table("Share with the same label", header, [[len(same), *np.mean(same, axis=0), np.all(same, axis=1).mean()]])

    torch.set_num_threads(1)  # as in a server's worker
    speech = np.concatenate([decode(data) for data in files[:3]])
    long, short = (encoded(speech[: seconds * RATE], "mp3", "libmp3lame") for seconds in (30, 5))
    with torch.inference_mode():
        stock = median_seconds(lambda: whisper.load_encoder()[0](torch.zeros(1, 80, 3000)))
    ours = [median_seconds(lambda: label(long)), median_seconds(lambda: label(short))]
    header = ["30 s of MP3", "5 s of MP3", "The padded encoder alone", "Times faster at 5 s"]
    print_table("Seconds to answer, on one thread", header, [[*ours, stock, stock / ours[1]]])

    fits = {
        "Embeddings": (predictor, held),
        "Whitened i-vectors": first_fold(corpus_at(DATA / "accent-archive/nli2017")),
    }
    rows = [
        [name, len(real), *guard_shares(p.bundle.vectors, real)] for name, (p, real) in fits.items() if p.bundle.vectors
    ]
    header = ["Vectors", "Speakers", "Real", "Constant", "Uniform 0 to 1", "Uniform -1 to 1", "Gaussian", "Ramp"]
    print_table("Share given unfamiliar_vector", header, rows)


if __name__ == "__main__":
    main()
