"""The embedding table that the network starts from."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from firstlang.models import pretrained
from firstlang.models.errors import FirstlangError

DIMENSION = 100
GLOVE_DEVIATION = 0.5


def initial_vectors(words: Sequence[str], source: str, rng: np.random.Generator) -> np.ndarray:
    """A row for the unknown word, then one for each word. What the source lacks is uniform in [-1, 1]."""
    if source == "random":
        known, dimension = {}, DIMENSION
    elif source == "minilm":
        known, dimension = _from_minilm(), DIMENSION
    else:
        known, dimension = read_word_vectors(Path(source), set(words))
    table = rng.uniform(-1, 1, (len(words) + 1, dimension)).astype(np.float32)
    for row, word in enumerate(words, start=1):
        if word in known:
            table[row] = known[word]
    return table


def read_word_vectors(path: Path, wanted: set[str]) -> tuple[dict[str, np.ndarray], int]:
    """The wanted words of a GloVe or word2vec text file, lower-cased, and the vectors' length."""
    vectors: dict[str, np.ndarray] = {}
    dimension = 0
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, start=1):
            fields = line.split()
            if not fields or (not dimension and len(fields) == 2 and "".join(fields).isdigit()):
                continue
            dimension = dimension or len(fields) - 1
            word = " ".join(fields[:-dimension]).lower()  # some GloVe words hold a space, or are one
            try:
                if word in wanted or not vectors:
                    vectors.setdefault(word, np.array(fields[-dimension:], np.float32))
                if len(fields) < dimension or (word in vectors and not np.isfinite(vectors[word]).all()):
                    raise ValueError
            except ValueError:
                raise FirstlangError(
                    f"{path}, line {number}: expected a word and {dimension} numbers; "
                    "word_vectors takes GloVe or word2vec text, not the binary form"
                ) from None
    if not vectors:
        raise FirstlangError(f"{path}: holds no word vectors")
    return {word: vector for word, vector in vectors.items() if word in wanted}, dimension


def _from_minilm() -> dict[str, np.ndarray]:
    """MiniLM's input embeddings on their first principal components, at about GloVe's scale."""
    table = pretrained.load("AutoModel", pretrained.MINILM).get_input_embeddings().weight.detach().numpy()
    centred = table - table.mean(axis=0)
    components = np.linalg.eigh(centred.T @ centred)[1][:, -DIMENSION:]
    reduced = centred @ components
    reduced *= GLOVE_DEVIATION / reduced.std()
    pieces = pretrained.load("AutoTokenizer", pretrained.MINILM).get_vocab()
    return {piece: reduced[row] for piece, row in pieces.items()}
