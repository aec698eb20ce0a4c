"""The documents to answer, streamed in little memory. Each row or file gives one, also where it can't be read."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from firstlang.models.errors import FirstlangError, InputError
from firstlang.models.sample import TEXT, TEXT_INPUTS, Sample
from firstlang.models.text.normalising import normalise
from firstlang.training.data.account import LISTED, Account, counted, some
from firstlang.training.data.corpus import Document
from firstlang.training.data.options import CorpusOptions
from firstlang.training.data.readers.own_files import recording_problem, with_texts
from firstlang.training.data.readers.paths import LONE_FILE, check_exists, find_documents
from firstlang.training.data.readers.table import Source
from firstlang.training.data.readers.vectors import read_vectors
from firstlang.training.outputs import OverwriteError
from firstlang.training.progress import Advance, say, task, warn

Vectors = Mapping[str, np.ndarray]
LAST = "last"  # as a part: that of the last document


class Inputs:
    """Making one reads the tables through once, so that it knows its length and says what it found before any work.

    `used` names the options for labelled corpora that the caller has a use for; any other that is set gets a warning.
    """

    def __init__(
        self, paths: Sequence[Source], options: CorpusOptions, part: str | None = None, used: Collection[str] = ()
    ) -> None:
        for path in paths:
            check_exists(path)
        self._paths, self._options = paths, options
        self._vectors = given_vectors(options)
        self._columns = replace(options.columns, labelled=False, vectors_apart=bool(self._vectors))
        _warn_unused(options, used)
        with task("reading", None) as advance:
            parts, last = self._survey(advance)
        self.part = last if part == LAST else part
        if self.part and not parts[self.part]:
            raise FirstlangError(f"`part`: the input has no {self.part} part")
        self._length = parts[self.part] if self.part else parts.total()
        if self._length < parts.total():
            say(f"Only the {self.part} part is answered: {self._length:,} of {parts.total():,} documents.")

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Document]:
        for path in self._paths:
            for document in self._found(path, Account()):
                if self.part in (None, document.part):
                    yield completed(with_texts(document), str(path), self._vectors, self._options.extractor)

    def _found(self, path: Source, account: Account) -> Iterator[Document]:
        """One unreadable file among several costs one answer."""
        try:
            yield from find_documents(path, self._columns, account)
        except FirstlangError as error:
            if len(self._paths) == 1 or isinstance(error, OverwriteError) or not isinstance(path, Path):
                raise
            account.unit = LONE_FILE
            problem = InputError("file", str(error).removeprefix(f"{path}: "))
            yield Document(path.name, str(path), None, Sample(), problem=problem)

    def _survey(self, advance: Advance) -> tuple[Counter[str], str]:
        """The number of documents in each part, and the last one's part."""
        parts, last, matched, has_vectors = Counter[str](), "", 0, False
        ids, first_ids, lone = array("q"), list[str](), list[Account]()
        for path in self._paths:
            account, people, before = Account(str(path), self._options.outputs), array("q"), len(ids)
            for document in self._found(path, account):
                parts[last := document.part] += 1
                matched += document.id in self._vectors
                has_vectors |= document.sample.ivector is not None
                advance()
                ids.append(hash(document.id))
                first_ids += [document.id] if len(first_ids) < LISTED else []
                people.extend([hash(document.author)] if document.author and account.unit != "file" else [])
            if account.unit == LONE_FILE:
                lone.append(account)
            else:
                account.tell(len(ids) - before, len(np.unique(people)))
            if len(ids) == before and isinstance(path, Path):
                report_empty(path, is_fatal=len(self._paths) == 1)
        _tell_lone_files(lone)
        if repeated := len(ids) - len(np.unique(ids)):
            share = "; those share one of `ivectors` too" if self._vectors else ""
            warn(f"{repeated:,} of {len(ids):,} documents have the id of an earlier one{share}")
        tell_vectors(self._options, self._vectors, matched, some(first_ids, len(ids)), has_vectors)
        return parts, last


def given_vectors(options: CorpusOptions) -> Vectors:
    return read_vectors(options.ivectors, options.outputs) if options.ivectors else {}


def tell_vectors(options: CorpusOptions, vectors: Vectors, matched: int, ids: str, in_tables: bool) -> None:
    if vectors and not matched:
        raise FirstlangError(f"{options.ivectors}: none of its ids ({some(list(vectors))}) is in the corpus ({ids})")
    if vectors:
        say(f"{options.ivectors}: read {counted(len(vectors), 'vector')}; {counted(matched, 'document')} found one.")
    elif options.extractor and not in_tables:
        warn("`extractor` has no effect, since no document comes with a vector")


def report_empty(path: Source | str, is_fatal: bool) -> None:
    message = f"{path}: has no document with a text, a transcript, a vector or a recording"
    if is_fatal:
        raise FirstlangError(message)
    warn(message)


def completed(document: Document, corpus: str, vectors: Vectors, extractor: str | None) -> Document:
    """With its vector and source, without blank texts, and with a `problem` if nothing can be made of it."""
    sample = document.sample
    blanks = {name: None for name in TEXT_INPUTS if _is_blank(getattr(sample, name))}
    vector = vectors.get(document.id, sample.ivector)
    sample = replace(sample, ivector=vector, extractor=extractor or sample.extractor, **blanks)  # type: ignore[arg-type]
    audio = document.audio if vector is None else None
    problem = document.problem or (recording_problem(audio) if audio else None)
    if not (problem or audio or sample.inputs):
        problem = InputError(TEXT, "is empty, and there is no other input")
    source = document.source or document.columns.get("source") or corpus
    return replace(document, sample=sample, source=source, audio=audio, problem=problem)


def _is_blank(text: str | None) -> bool:
    return not text or (not text[0].isalnum() and not normalise(text))


def _tell_lone_files(accounts: list[Account]) -> None:
    if accounts:
        names = some([account.source for account in accounts])
        say(f"{names}: read {counted(len(accounts), 'file')}, {'each ' * (len(accounts) > 1)}as one document.")
        for doubt in dict.fromkeys(doubt for account in accounts for doubt in account.doubts):
            warn(f"{names}: {doubt}")


def _warn_unused(options: CorpusOptions, used: Collection[str]) -> None:
    given = [f"{role}_column" for role in ("label", "author", "prompt", "level") if role in options.columns.named]
    given += [name for name in ("label_map", "group_by", "other_below") if getattr(options, name)]
    for name in given:
        if name not in used:
            warn(
                f"`{name}` has no effect here: it shapes a corpus for training or scoring, and these are only answered"
            )
