"""What the gated network costs to train and to serve: python -m benchmarks.gated_cost"""

import tempfile
from pathlib import Path

import torch

from benchmarks.data import FIRSTLANG, KUPA, corpus_at, essays_of, print_table
from benchmarks.scale import measure
from benchmarks.timing import latencies, ours
from firstlang.models.bundle.storage import load_bundle


def main() -> None:
    essays = essays_of(2000, corpus_at(KUPA).documents[:40])
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        training = measure([*FIRSTLANG, "train", str(KUPA), "--recipe", "gated", "--out", folder])
        predict = ours(load_bundle(Path(folder)))
        milliseconds = latencies({"gated": predict}, essays)["gated"]
    header = ["Minutes", "CPU minutes", "Peak GB", "Median ms for 2,000 characters, one thread"]
    print_table("gated, on all 853 essays", header, [[*training, milliseconds[0]]])


if __name__ == "__main__":
    main()
