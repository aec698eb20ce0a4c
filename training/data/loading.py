"""From the paths and flags of a command to checked documents."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from firstlang.models.bundle.contents import Bundle
from firstlang.models.documents import limits
from firstlang.models.errors import FirstlangError, InputError
from firstlang.models.sample import INPUTS, IVECTOR, MAX_CHARACTERS, OTHER, TEXT_INPUTS, label_key
from firstlang.models.vectors import check_vector
from firstlang.training.data import people
from firstlang.training.data.account import Account, some
from firstlang.training.data.corpus import DEV, TEST, TRAIN, Corpus, Document
from firstlang.training.data.inputs import completed, given_vectors, report_empty, tell_vectors
from firstlang.training.data.labels import authors_by_label, read_label_map, spellings, track_labels
from firstlang.training.data.options import CorpusOptions
from firstlang.training.data.readers.own_files import with_texts
from firstlang.training.data.readers.paths import find_documents
from firstlang.training.data.readers.rows import key_of
from firstlang.training.data.readers.table import Source, sound
from firstlang.training.data.recordings import read_recording
from firstlang.training.progress import say, task, warn


def max_characters() -> int:
    value = os.environ.get("FIRSTLANG_MAX_CHARACTERS", str(MAX_CHARACTERS))
    if not value.isdecimal():
        raise FirstlangError("FIRSTLANG_MAX_CHARACTERS: must be a whole number")
    return int(value)


def load_corpus(
    paths: Sequence[Source], options: CorpusOptions, dev: Source | None = None, tests_on_dev: bool = False
) -> Corpus:
    """Where the dev part is a test, it adds no label and no input, just as it can add none to a saved bundle."""
    documents = _load_labelled(paths, options, dev)
    teaching = [document for document in documents if document.part != DEV] if tests_on_dev else documents
    labels = track_labels(teaching, options.other_below, ", ".join(map(str, paths)))
    if not labels:
        raise FirstlangError(f"{paths[0]}: has only a test part, so nothing to train on")
    authors = "author" if any(document.author for document in documents) else "document"
    grouping = f"{options.group_by}, then by {authors}" if options.group_by else authors
    say(f"Folds are grouped by {grouping}; duplicates stay together.")
    return Corpus(with_recordings(documents), labels, _extractor(documents))


def load_texts(paths: Sequence[Source], options: CorpusOptions) -> Corpus:
    """For counting words, which needs no folds and hears no recording."""
    documents = _load_labelled(paths, options)
    return Corpus(documents, track_labels(documents, options.other_below, ", ".join(map(str, paths))))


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
    mapping = read_label_map(options.label_map) if options.label_map else {}
    corpora = _read_corpora([*paths, *([dev] if dev else [])], options, mapping)
    documents = [document for corpus in corpora[: len(paths)] for document in corpus]
    if dev:
        documents = [replace(d, part=TRAIN) if d.part == DEV else d for d in documents]
        documents += [replace(d, part=DEV) for d in corpora[-1]]
    _warn_skipped("no label", [d for d in documents if not d.label and d.part != TEST])
    documents = _relabelled([d for d in documents if d.label], options, mapping, known)
    if not documents:
        raise FirstlangError(f"{paths[0]}: has no labelled document")
    _check_inputs(documents)
    if options.group_by:
        documents = _grouped(documents, options.group_by)
    return documents


def load_inputs(paths: Sequence[Source], options: CorpusOptions) -> list[Document]:
    """Every row that has an input, all at once. To answer each row, stream `inputs.Inputs` instead."""
    return [document for corpus in _read_corpora(paths, options, {}) for document in corpus]


def _read_corpora(paths: Sequence[Source], options: CorpusOptions, mapping: dict[str, str]) -> list[list[Document]]:
    def label_of(document: Document) -> str:
        key = label_key(document.label or "")
        return label_key(mapping[key]) if key in mapping else key

    vectors = given_vectors(options)
    options = replace(options, columns=replace(options.columns, vectors_apart=bool(vectors)))
    corpora = [(str(path), _read_corpus(path, options, label_of)) for path in paths]
    found = [document for _, documents in corpora for document in documents]
    matched, in_tables = sum(d.id in vectors for d in found), any(d.sample.ivector is not None for d in found)
    tell_vectors(options, vectors, matched, some([document.id for document in found]), in_tables)
    owned = people.vectors_by_corpus(corpora, vectors, label_of)
    corpora = [
        (source, _usable(source, [completed(d, source, own, options.extractor) for d in documents]))
        for (source, documents), own in zip(corpora, owned, strict=True)
    ]
    return people.with_own_authors(corpora, label_of)


def _read_corpus(path: Source, options: CorpusOptions, label_of: people.LabelOf) -> list[Document]:
    account = Account(str(path), options.outputs)
    found, documents = list(map(sound, find_documents(path, options.columns, account))), []
    with task("documents", len(found)) if any(d.files for d in found) else nullcontext(lambda: None) as advance:
        for document in found:
            documents.append(with_texts(document))
            advance()
    if options.columns.labelled:
        documents = people.with_checked_writers(documents, label_of, account)
    account.tell(len(documents), len({document.author for document in documents} - {None}))
    return documents


def _usable(source: str, documents: list[Document]) -> list[Document]:
    """A missing recording stays, and stops the command unless its row is dropped for its label."""
    unreadable = [d for d in documents if d.problem and d.problem.field == limits.FIELD]
    if unreadable:
        reasons = [f"{d.where} ({d.problem.problem})" for d in unreadable if d.problem]
        warn(f"skipped {len(unreadable)} that can't be read: {some(reasons)}")
    skipped = set(unreadable)
    _warn_skipped("no text or other input", [d for d in documents if not d.inputs and d not in skipped])
    usable = [d for d in documents if d.inputs and d not in skipped]
    for name in INPUTS:
        if lacking := [d for d in usable if name not in d.inputs] if any(name in d.inputs for d in usable) else []:
            ids = some([document.id for document in lacking])
            warn(f"{source}: {len(lacking)} of {len(usable)} ids have no {name}; their other inputs are used: {ids}")
    if not usable:
        report_empty(source, is_fatal=True)
    return usable


def with_recordings(documents: Sequence[Document]) -> list[Document]:
    heard = []
    with task("recordings", sum(document.audio is not None for document in documents)) as advance:
        for document in documents:
            heard.append(replace(document, recording=read_recording(document.audio)) if document.audio else document)
            if document.audio:
                advance()
    return heard


def _relabelled(
    documents: list[Document], options: CorpusOptions, mapping: dict[str, str], known: Sequence[str]
) -> list[Document]:
    labels = [mapping.get(label_key(document.label or ""), document.label or "") for document in documents]
    if options.label_map and not any(label_key(document.label or "") in mapping for document in documents):
        warn(f"{options.label_map}: none of the labels in its first column is in the corpus, so it changed nothing")
    spelt = spellings(labels, known)
    present = {label_key(label) for label in (*labels, *known)} - {""}
    if absent := [name for name in options.languages if label_key(name) not in present]:
        choices = ", ".join(sorted(spelt[key] for key in present))
        raise FirstlangError(f"`languages`: {', '.join(absent)} is not a label; choose from {choices}")
    wanted = set(map(label_key, options.languages)) or present
    keys = [label_key(label) for label in labels]
    for option, dropped in (("label_map", {""}), ("languages", present - wanted)):
        if counts := Counter(d.label for d, key in zip(documents, keys, strict=True) if key in dropped):
            say(f"`{option}` left out {counts.total():,}: {some([f'{x} {n:,}' for x, n in counts.most_common()])}")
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
        if document.problem:
            raise FirstlangError(f"{document.where}: {document.problem.problem}")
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
        warn(f"skipped {len(documents)} with {problem}: {some(places)}")
