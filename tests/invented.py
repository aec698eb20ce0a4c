"""Invented people, whose texts, vectors and voices carry a habit of their label."""

import csv
import io
import json

import numpy as np

LABELS = ("German", "Polish", "Spanish")
WORDS = """
    the a we they it is are was have can will not very good big small new old day time house school city
    friend work book water food music to in on with for and but because go see make think want like
"""
COMMON = WORDS.split()
HABITS = {
    "German": ["already", "informations", "since", "become"],
    "Polish": ["possibility", "develop", "whole", "such"],
    "Spanish": ["actually", "depends", "persons", "moment"],
    "Turkish": ["also", "firstly", "thanks", "situation"],
}
DIMENSION = 24


def essay(label, rng, words=60, habit=0.12):
    chosen = [rng.choice(HABITS[label] if rng.random() < habit else COMMON) for _ in range(words)]
    return " ".join(" ".join(chosen[i : i + 10]).capitalize() + "." for i in range(0, words, 10))


def vector(label, rng):
    """With falling variances, like an unwhitened PCA's."""
    centre = np.random.default_rng(list(HABITS).index(label)).normal(size=DIMENSION)
    return ((0.5 * centre + rng.normal(size=DIMENSION)) * 0.75 ** np.arange(DIMENSION)).round(6).tolist()


def people(each=20, inputs=("text",), labels=LABELS, seed=0, habit=0.12):
    rng = np.random.default_rng(seed)
    makers = {
        "text": lambda label: essay(label, rng, habit=habit),
        "transcript": lambda label: essay(label, rng, 40, habit).lower().replace(".", ""),
        "ivector": lambda label: vector(label, rng),
    }
    return [
        {"id": f"{seed}{number:04}", "l1": label, **{name: makers[name](label) for name in inputs}}
        for number, label in enumerate(labels * each)
    ]


def as_csv(rows, delimiter=",", **options):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter, **{"lineterminator": "\n", **options})
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def write_csv(path, rows):
    path.write_text(as_csv(rows), encoding="utf-8")
    return path


def write_nli2017(root, parts):
    data = root / "data"
    for part, rows in parts.items():
        labels = [{"test_taker_id": r["id"], "speech_prompt": "P1", "essay_prompt": "P2", "L1": r["l1"]} for r in rows]
        files = {
            f"labels/{part}/labels.{part}.csv": as_csv(labels),
            f"features/ivectors/{part}/ivectors.json": json.dumps({r["id"]: r["ivector"] for r in reversed(rows)}),
            **{f"essays/{part}/original/{r['id']}.txt": r["text"] for r in rows},
            **{f"speech_transcriptions/{part}/original/{r['id']}.txt": r["transcript"] for r in rows},
        }
        for name, content in files.items():
            (data / name).parent.mkdir(parents=True, exist_ok=True)
            (data / name).write_text(content)
    return root


def hum(label, rng, seconds=2.0):
    """Harmonics of a pitch that goes with the label, at 8 kHz."""
    time = np.arange(int(seconds * 8000)) / 8000
    pitch = (110 + 70 * LABELS.index(label)) * rng.uniform(0.97, 1.03)
    tone = sum(np.sin(2 * np.pi * pitch * k * time) / k for k in range(1, 9))
    return (0.1 * tone * (1.2 + np.sin(2 * np.pi * 4 * time)) + 0.003 * rng.normal(size=len(time))).astype("f4")
