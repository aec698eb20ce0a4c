"""Training time and peak memory on generated corpora: python -m benchmarks.scale [CASE...] [--peer PYTHON]"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.data import print_table
from firstlang.models.text.lexicon import textblob_lines

# people, labels, essay characters, with a transcript and a vector, recipe
CASES = {
    "essay-tenth": (1210, 11, 2000, False, "default"),
    "fusion-tenth": (1210, 11, 2000, True, "default"),
    "essay": (12_100, 11, 2000, False, "default"),
    "fusion": (12_100, 11, 2000, True, "default"),
    "large": (100_000, 30, 400, False, "large"),
}
OURS, PEER = "This checkout", "Peer"
HEADER = ["Trainer", "Minutes", "CPU minutes", "Peak GB", "Bundle MB"]
TRANSCRIPT_CHARACTERS = 550
DIMENSIONS = 800


def generate(path: Path, people: int, labels: int, characters: int, speech: bool) -> None:
    """Words at their English frequencies, tilted for each label, with one in thirty misspelt."""
    rng = np.random.default_rng(0)
    entries = [line.split() for line in textblob_lines("en-spelling.txt")]
    words = [word for word, _ in entries] + [",", "."]
    counts = np.array([float(count) for _, count in entries] + [50_000, 50_000])
    cumulative = (counts * np.exp(0.25 * rng.normal(size=(labels, len(words))))).cumsum(axis=1)
    centres = 0.06 * rng.normal(size=(labels, DIMENSIONS))

    def text(label: int, length: int) -> str:
        chosen = [words[i] for i in cumulative[label].searchsorted(rng.random(length // 3) * cumulative[label, -1])]
        for at in rng.integers(0, len(chosen), len(chosen) // 30):
            chosen[at] = chosen[at][:-1] + chr(rng.integers(97, 123))
        return " ".join(chosen).replace(" ,", ",").replace(" .", ".")[:length]

    with path.open("w") as file:
        for person in range(people):
            label = person % labels
            row: dict[str, object] = {"l1": f"L{label}", "text": text(label, characters)}
            if speech:
                vector = (centres[label] + rng.normal(size=DIMENSIONS)).round(3).tolist()
                row |= {"transcript": text(label, TRANSCRIPT_CHARACTERS), "ivector": vector}
            print(json.dumps(row), file=file)


def measure(command: list[str], **where: Any) -> tuple[float, float, float]:
    """Minutes on the clock, minutes of CPU, and peak GB of the process and its workers."""
    start, peak, cpu = time.perf_counter(), 0, 0.0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, **where)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            cpu = max(cpu, sum(sum(member.cpu_times()[:2]) for member in family))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"training failed with status {process.returncode}")
    return (time.perf_counter() - start) / 60, cpu / 60, peak / 1e9


def cost_of_training(corpus: Path, recipe: str, peer: Path | None) -> list[float]:
    """It runs in an empty folder, since a peer would import the checkout that it stood in."""
    python, checkout = (peer.absolute(), "") if peer else (sys.executable, Path(__file__).parent.parent)
    command = [str(python), "-m", "firstlang", "train", str(corpus), "--out", "bundle", "--recipe", recipe]
    with tempfile.TemporaryDirectory() as folder:
        figures = measure(command, cwd=folder, env=os.environ | {"PYTHONPATH": str(checkout)})
        return [*figures, sum(file.stat().st_size for file in Path(folder, "bundle").iterdir()) / 1e6]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--peer", type=Path, help="the Python of an environment that has another firstlang installed")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()}; choose from {', '.join(CASES)}")
    trainers = {OURS: None, PEER: options.peer} if options.peer else {OURS: None}

    minutes = {}
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder) / "corpus.jsonl"
        generate(corpus, people=60, labels=3, characters=400, speech=False)
        for peer in trainers.values():  # a first run compiles the loops, and is not counted
            cost_of_training(corpus, "default", peer)
        for name in options.cases:
            people, labels, characters, speech, recipe = CASES[name]
            generate(corpus, people, labels, characters, speech)
            costs = {who: cost_of_training(corpus, recipe, peer) for who, peer in trainers.items()}
            minutes[name] = costs[OURS][0]
            if options.peer:
                costs["Ratio, peer to this"] = np.divide(costs[PEER], costs[OURS]).tolist()
            title = f"{name} (generated): {people:,} people, {labels} labels, recipe {recipe}"
            print_table(title, HEADER, [[who, *cost] for who, cost in costs.items()])
    if growth := [[name, minutes[name] / minutes[f"{name}-tenth"]] for name in minutes if f"{name}-tenth" in minutes]:
        print_table("Ten times the corpus", ["Case", "Times the time"], growth)


if __name__ == "__main__":
    main()
