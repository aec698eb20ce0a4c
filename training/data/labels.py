"""Spelling, mapping and folding labels, and saying before any work which are too rare."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from firstlang.models.errors import FirstlangError
from firstlang.models.sample import OTHER, TRACKS, label_key
from firstlang.training.data.corpus import TEST, Document, labelled_for
from firstlang.training.data.readers.delimited import small_table
from firstlang.training.data.readers.files import read_text
from firstlang.training.data.readers.json_rows import json_object
from firstlang.training.data.splitting import units
from firstlang.training.progress import say, warn

FEWEST_DOCUMENTS = 10
FEWEST_AUTHORS = 3


def spellings(labels: Iterable[str], preferred: Iterable[str] = ()) -> dict[str, str]:
    """By key: the preferred spelling, else the commonest."""
    counts = Counter(" ".join(label.split()) for label in labels)
    ranked = sorted(counts, key=lambda label: (counts[label], label.istitle(), label))
    return {label_key(label): label for label in (*ranked, OTHER, *preferred)}


def read_label_map(path: Path) -> dict[str, str]:
    """Two columns, or a JSON object. A header maps no label, so it does no harm."""
    if path.suffix.lower() == ".json":
        pairs = [[old, str(new or "")] for old, new in json_object(path, '{"Mandarin": "Chinese"}').items()]
    elif not set(",;\t|") & set(read_text(path)):
        raise FirstlangError(f"{path}: each line must hold a label and its new name, as in Mandarin,Chinese")
    else:
        pairs = [[*row.cells, ""] for row in small_table(path) if row.cells]
    return {label_key(old): new.strip() for old, new, *_ in pairs if label_key(old)}


def track_labels(documents: Sequence[Document], other_below: int, source: str) -> dict[str, tuple[str, ...]]:
    """The labels of each track that can be trained."""
    tracks, complaints = {}, []
    for track, inputs in TRACKS.items():
        own = [document for document in documents if document.has(track) and document.part != TEST]
        if not own:
            continue
        labels = _kept_labels(track, own, other_below)
        kept, targets = labelled_for(track, labels, own)
        counts = Counter(labels[target] for target in targets)
        say(f"{track}: {len(kept):,} documents; " + ", ".join(f"{x} {n:,}" for x, n in counts.most_common()))
        if not (complaint := _complaint(kept, [labels[target] for target in targets], other_below)):
            tracks[track] = labels
        elif len(inputs) > 1:
            warn(f"too few people have every input of {track} to train its joint models, so `product` serves it")
        else:
            complaints.append(f"{source}, {track}: {complaint}")
    if complaints:
        raise FirstlangError("\n".join(complaints))
    return tracks


def authors_by_label(documents: Sequence[Document]) -> Counter[str]:
    return Counter(label for label, _ in {(d.label or "", d.author or d) for d in documents})


def _kept_labels(track: str, documents: Sequence[Document], other_below: int) -> tuple[str, ...]:
    authors = authors_by_label(documents)
    labels = sorted(label for label, count in authors.items() if count >= other_below and label != OTHER)
    rest = sum(document.label not in labels for document in documents)
    if other_below and 0 < rest < FEWEST_DOCUMENTS:
        rare = ", ".join(sorted(set(authors) - set(labels)))
        warn(f"{track}: left out {rest} documents ({rare}), since {OTHER} would need {FEWEST_DOCUMENTS}")
        return tuple(labels)
    return (*labels, OTHER) if rest else tuple(labels)


def _complaint(documents: Sequence[Document], labels: list[str], other_below: int) -> str | None:
    counts = Counter(labels)
    if len(counts) < 2:
        cure = "lower `other_below`" if other_below else "check `label_column` and `languages`"
        return f"needs two labels or more, and has {', '.join(counts) or 'none'}; {cure}"
    cure = (
        f"add more, pass `other_below={FEWEST_DOCUMENTS}` to fold rare labels into {OTHER}, "
        "or drop them with `languages` or `label_map`"
    )
    if rare := [f'"{label}" has {n} document{"s" * (n > 1)}' for label, n in counts.items() if n < FEWEST_DOCUMENTS]:
        return f"label {', '.join(rare)}, and a label needs {FEWEST_DOCUMENTS}; {cure}"
    people = Counter(label for label, _ in set(zip(labels, units(documents).tolist(), strict=True)))
    if few := [f'"{label}" has {n}' for label, n in people.items() if n < FEWEST_AUTHORS]:
        return f"a label needs {FEWEST_AUTHORS} different authors or texts, and {', '.join(few)}; {cure}"
    return None
