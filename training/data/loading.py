"""From the paths and flags of a command to checked documents."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from firstlang.models.bundle.contents import Bundle
from firstlang.models.errors import FirstlangError, InputError
from firstlang.models.sample import INPUTS, IVECTOR, MAX_CHARACTERS, OTHER, TEXT_INPUTS, label_key
from firstlang.models.text.normalising import normalise
from firstlang.models.vectors import check_vector
from firstlang.training.data.corpus import DEV, TEST, TRAIN, Corpus, Document
from firstlang.training.data.labels import authors_by_label, read_label_map, spellings, track_labels
from firstlang.training.data.readers.paths import read_documents
from firstlang.training.data.readers.records import key_of
from firstlang.training.data.readers.table import Columns, Source
from firstlang.training.data.readers.vectors import read_vectors
from firstlang.training.data.recordings import read_recording
from firstlang.training.progress import say, task, warn

LISTED = 10


@dataclass(frozen=True)
class CorpusOptions:
    columns: Columns = field(default_factory=Columns)
    group_by: str | None = None
    languages: Sequence[str] = ()
    label_map: Path | None = None
    other_below: int = 0
    ivectors: Path | None = None
    extractor: str | None = None


def max_characters() -> int:
    value = os.environ.get("FIRSTLANG_MAX_CHARACTERS", str(MAX_CHARACTERS))
    if not value.isdecimal():
        raise FirstlangError("FIRSTLANG_MAX_CHARACTERS: must be a whole number")
    return int(value)


def load_corpus(paths: Sequence[Source], options: CorpusOptions, dev: Source | None = None) -> Corpus:
    documents = _load_labelled(paths, options, dev)
    labels = track_labels(documents, options.other_below, ", ".join(map(str, paths)))
    if not labels:
        raise FirstlangError(f"{paths[0]}: has only a test part, so nothing to train on")
    authors = "author" if any(document.author for document in documents) else "document"
    grouping = f"{options.group_by}, then by {authors}" if options.group_by else authors
    say(f"Folds are grouped by {grouping}; duplicates stay together.")
    return Corpus(with_recordings(documents), labels, _extractor(documents))


def load_for_bundle(paths: Sequence[Source], options: CorpusOptions, bundle: Bundle) -> list[Document]:
    """A test set. Labels may be rare here, and take the bundle's spelling."""
    documents = _load_labelled(paths, options, known=bundle.labels)
    authors = authors_by_label(documents)
    documents = [replace(d, label=OTHER) if authors[d.label or ""] < options.other_below else d for d in documents]
    counts = Counter(document.label for document in documents).most_common()
    say(f"{len(documents):,} documents; " + ", ".join(f"{label} {count:,}" for label, count in counts))
    return with_recordings(documents) if bundle.vectors and bundle.vectors.embedder else documents


def _load_labelled(
    paths: Sequence[Source], options: CorpusOptions, dev: Source | None = None, known: Sequence[str] = ()
) -> list[Document]:
    documents = load_inputs(paths, options)
    if dev:
        documents = [replace(d, part=TRAIN) if d.part == DEV else d for d in documents]
        documents += [replace(d, part=DEV) for d in load_inputs([dev], options)]
    _warn_skipped("no label", [d for d in documents if not d.label and d.part != TEST])
    documents = _relabelled([d for d in documents if d.label], options, known)
    if not documents:
        raise FirstlangError(f"{paths[0]}: has no labelled document")
    _check_inputs(documents)
    if options.group_by:
        documents = _grouped(documents, options.group_by)
    return documents


def load_inputs(paths: Sequence[Source], options: CorpusOptions) -> list[Document]:
    """Every row that has an input."""
    vectors = read_vectors(options.ivectors) if options.ivectors else {}
    columns = replace(options.columns, vectors_apart=bool(vectors))
    documents = []
    for path in paths:
        own = [_completed(d, str(path), vectors, options.extractor) for d in read_documents(path, columns)]
        _warn_skipped("no text or other input", [d for d in own if not d.inputs])
        own = [document for document in own if document.inputs]
        for name in INPUTS:
            if lacking := [d for d in own if name not in d.inputs] if any(name in d.inputs for d in own) else []:
                ids = _some([document.id for document in lacking])
                warn(f"{path}: {len(lacking)} of {len(own)} ids have no {name}; their other inputs are used: {ids}")
        if not own:
            raise FirstlangError(f"{path}: has no document with a text, a transcript, a vector or a recording")
        documents += own
    if vectors and not any(document.id in vectors for document in documents):
        raise FirstlangError(
            f"{options.ivectors}: none of its ids ({_some(list(vectors))}) is in the corpus "
            f"({_some([document.id for document in documents])})"
        )
    return documents


def with_recordings(documents: Sequence[Document]) -> list[Document]:
    heard = []
    with task("recordings", sum(document.audio is not None for document in documents)) as advance:
        for document in documents:
            heard.append(replace(document, recording=read_recording(document.audio)) if document.audio else document)
            if document.audio:
                advance()
    return heard


def _completed(document: Document, corpus: str, vectors: dict, extractor: str | None) -> Document:
    sample = document.sample
    texts = {name: None for name in TEXT_INPUTS if not normalise(getattr(sample, name) or "")}
    vector = vectors.get(document.id, sample.ivector)
    sample = replace(sample, ivector=vector, extractor=extractor or sample.extractor, **texts)  # type: ignore[arg-type]
    source = document.source or document.columns.get("source") or corpus
    return replace(document, sample=sample, source=source, audio=document.audio if vector is None else None)


def _relabelled(documents: list[Document], options: CorpusOptions, known: Sequence[str]) -> list[Document]:
    mapping = read_label_map(options.label_map) if options.label_map else {}
    labels = [mapping.get(label_key(document.label or ""), document.label or "") for document in documents]
    if options.label_map and not any(label_key(document.label or "") in mapping for document in documents):
        warn(f"{options.label_map}: none of the labels in its first column is in the corpus, so it changed nothing")
    spelt = spellings(labels, known)
    present = {label_key(label) for label in (*labels, *known)} - {""}
    if absent := [name for name in options.languages if label_key(name) not in present]:
        choices = ", ".join(sorted(spelt[key] for key in present))
        raise FirstlangError(f"`languages`: {', '.join(absent)} is not a label; choose from {choices}")
    wanted = set(map(label_key, options.languages)) or present
    keys = map(label_key, labels)
    return [replace(d, label=spelt[key]) for d, key in zip(documents, keys, strict=True) if key in wanted]


def _check_inputs(documents: list[Document]) -> None:
    limit = max_characters()
    lengths = Counter(len(d.sample.ivector) for d in documents if d.sample.ivector is not None)
    if lengths and any(document.audio for document in documents):
        raise FirstlangError("some documents have recordings and others vectors, which can't be mixed; use one kind")
    for document in documents:
        for name in TEXT_INPUTS:
            if (size := len(getattr(document.sample, name) or "")) > limit:
                raise FirstlangError(
                    f"{document.where}: the {name} has {size:,} characters and the limit is {limit:,}; "
                    "shorten it, or raise FIRSTLANG_MAX_CHARACTERS"
                )
        if document.audio and not document.audio.is_file():
            raise FirstlangError(f"{document.where}: there is no recording at {document.audio}")
        try:
            if document.sample.ivector is not None:
                check_vector(document.sample.ivector, lengths.most_common(1)[0][0])
        except InputError as error:
            raise FirstlangError(f'{document.where}, id "{document.id}": {error}') from error


def _grouped(documents: list[Document], column: str) -> list[Document]:
    """Documents of a corpus without that column are grouped by author."""
    key = key_of(column)
    values = (d.source if key == "source" else d.columns.get(key, "") for d in documents)
    grouped = [replace(d, group=label_key(value) or None) for d, value in zip(documents, values, strict=True)]
    if len({document.group for document in grouped} - {None}) < 2:
        columns = ", ".join(dict.fromkeys(key for document in documents for key in document.columns)) or "none"
        raise FirstlangError(f'`group_by`: no column "{column}" has two values or more; the columns are {columns}')
    return grouped


def _extractor(documents: list[Document]) -> str | None:
    names = sorted({d.sample.extractor for d in documents if IVECTOR in d.inputs and d.sample.extractor})
    if len(names) > 1:
        raise FirstlangError(f"the vectors come from {' and '.join(names)}, which can't be mixed; use one extractor")
    return names[0] if names else None


def _warn_skipped(problem: str, documents: list[Document]) -> None:
    if documents:
        first = documents[0].where.rpartition(", row ")[0]
        places = [d.where.removeprefix(f"{first}, ") if i else d.where for i, d in enumerate(documents)]
        warn(f"skipped {len(documents)} with {problem}: {_some(places)}")


def _some(items: list[str]) -> str:
    return ", ".join(items[:LISTED]) + (f" and {len(items) - LISTED} more" if len(items) > LISTED else "")
