"""Training time and peak memory on generated corpora: python -m benchmarks.scale [CASE...]"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from firstlang.models.text.lexicon import textblob_lines

from benchmarks.data import FIRSTLANG, print_table

# people, labels, essay characters, with a transcript and a vector, recipe
CASES = {
    "essay-tenth": (1210, 11, 2000, False, "default"),
    "fusion-tenth": (1210, 11, 2000, True, "default"),
    "essay": (12_100, 11, 2000, False, "default"),
    "fusion": (12_100, 11, 2000, True, "default"),
    "large": (100_000, 30, 400, False, "large"),
}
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


def measure(command: list[str]) -> tuple[float, float, float]:
    """Minutes on the clock, minutes of CPU, and peak GB of the process and its workers."""
    start, peak, cpu = time.perf_counter(), 0, 0.0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            cpu = max(cpu, sum(sum(member.cpu_times()[:2]) for member in family))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"training failed with status {process.returncode}")
    return (time.perf_counter() - start) / 60, cpu / 60, peak / 1e9


def main() -> None:
    for name in sys.argv[1:] or CASES:
        people, labels, characters, speech, recipe = CASES[name]
        with tempfile.TemporaryDirectory() as folder:
            corpus, bundle = Path(folder) / "corpus.jsonl", Path(folder) / "bundle"
            generate(corpus, people, labels, characters, speech)
            figures = measure([*FIRSTLANG, "train", str(corpus), "--out", str(bundle), "--recipe", recipe])
            size = sum(file.stat().st_size for file in bundle.iterdir()) // 10**6
        header = ["People", "Labels", "Recipe", "Minutes", "CPU minutes", "Peak GB", "Bundle MB"]
        print_table(f"{name} (generated)", header, [[people, labels, recipe, *figures, size]])


if __name__ == "__main__":
    main()
