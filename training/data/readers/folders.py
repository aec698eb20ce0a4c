"""A folder of documents and recordings, laid out as `[part/]label/[writer/]file`. INLI is one such."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from firstlang.models.errors import FirstlangError
from firstlang.models.sample import TEXT, Sample
from firstlang.training.data.account import Account, some
from firstlang.training.data.corpus import DEV, TEST, TRAIN, Document
from firstlang.training.data.readers import own_files, records
from firstlang.training.data.readers.columns import Columns
from firstlang.training.data.readers.files import is_visible
from firstlang.training.data.readers.own_files import is_recording, suffix_of

_PART_NAMES = {TRAIN: "train training", DEV: "dev devel development val valid validation", TEST: "test testing"}
PARTS = {name: part for part, names in _PART_NAMES.items() for name in names.split()}
LABEL_FILES = 10
WRITER_CHOICES = ("subfolder", "file")  # what `author_column` may name here


def file_document(path: Path, id: str) -> Document:
    if is_recording(path):
        return Document(id, str(path), None, Sample(), audio=path)
    return Document(id, str(path), None, Sample(), files={TEXT: path})


def folder_documents(folder: Path, columns: Columns, account: Account) -> Iterator[Document]:
    names = _readable(folder, account)
    is_xml = 2 * sum(suffix_of(name) == ".xml" for name in names) > len(names)
    places = _places(names, is_xml)
    if not names or (columns.labelled and not any(places.values())):
        found = "".join(f"; it holds {count:,} ({reason})" for (reason, _), count in account.left_out.items())
        lacking = "sub-folder of documents or recordings for each label" if names else "document or recording"
        raise FirstlangError(
            f"{folder}: has no {lacking}, and is not laid out as NLI-2017, TOEFL11, FCE or INLI{found}; "
            "for a table, name the file"
        )
    _describe(places, columns, is_xml, account)
    alike = Counter((os.path.splitext(name)[0], is_recording(name)) for name in names)  # noqa: PTH122
    for name in names:
        path, stem, place = folder / name, os.path.splitext(name)[0], places[_parent(name)]  # noqa: PTH122
        is_ambiguous = alike[stem, is_recording(name)] > 1 and suffix_of(name) != ".txt"
        id = name if is_ambiguous else path.stem if is_xml else stem
        writer = name if (columns.author or "").lower() == "file" else "/".join(place[:2]) if place[1:] else ""
        yield replace(
            file_document(path, id),
            label=place[0] if place else None,
            author=writer.casefold() or None,
            part=next((PARTS[step] for step in _parent(name).lower().split("/") if step in PARTS), TRAIN),
            columns={"subfolder": place[1]} if place[1:] else {},
        )


def _parent(name: str) -> str:
    return name.rpartition("/")[0]


def _readable(folder: Path, account: Account) -> list[str]:
    """Relative names, in order. All else goes into the account."""
    names = sorted(_walk(folder, account), key=lambda name: name.split("/"))
    kinds = Counter(suffix_of(name) == ".xml" for name in names if suffix_of(name) in own_files.SUFFIXES)
    readable = []
    for name in names:
        if suffix_of(name) in records.SUFFIXES:
            account.leave_out("tables and archives, which are read only when named", name)
        elif suffix_of(name) not in own_files.SUFFIXES:
            account.leave_out("not a kind of document or recording that is read", name)
        elif suffix_of(name) == ".xml" and kinds[True] <= kinds[False]:
            account.leave_out("XML among other files, which is taken for their metadata", name)
        else:
            readable.append(name)
    return readable


def _walk(folder: Path, account: Account) -> Iterator[str]:
    def unreadable(error: OSError) -> None:
        account.leave_out("folders that can't be opened", error.filename)

    seen = set()
    for parent, folders, files in os.walk(folder, onerror=unreadable, followlinks=True):
        seen.add(os.path.realpath(parent))
        inside, kept = Path(parent).relative_to(folder), []
        for entry in sorted(folders) + sorted(files):
            name, path = (inside / entry).as_posix(), Path(parent, entry)
            if not is_visible(Path(entry)):
                account.leave_out("hidden or a program's own", name, harmless=True)
            elif not path.is_dir():
                yield name
            elif path.is_symlink() and (os.path.realpath(path) in seen or folder.resolve() in path.resolve().parents):
                account.leave_out("links to folders that are read already", name, harmless=True)
            else:
                kept.append(entry)
        folders[:] = kept


def _places(names: list[str], is_xml: bool) -> dict[str, list[str]]:
    """For each folder that holds a file: its label and what lies under that."""
    places = {
        parent: [step for step in parent.split("/") if step and step.lower() not in PARTS]
        for parent in dict.fromkeys(map(_parent, names))
    }
    filled = [place for place in places.values() if place]
    # An archive unpacks into one folder round the corpus. INLI has each label under several, one for each year.
    while filled and all(len(place) > 1 for place in filled):
        inner = {tuple(place[:2]) for place in filled}
        # One language's writers look the same, but have fewer files each than a label needs.
        is_wrapper = len({place[0] for place in filled}) == 1 and (is_xml or len(names) >= LABEL_FILES * len(inner))
        recurs = 2 * len({place[1] for place in filled}) <= len(inner)
        if not (is_wrapper or (is_xml and recurs)):
            break
        for place in filled:
            del place[0]
    return places


def _describe(places: dict[str, list[str]], columns: Columns, is_xml: bool, account: Account) -> None:
    account.unit = "file"
    if parts := dict.fromkeys(step for parent in places for step in parent.split("/") if step.lower() in PARTS):
        account.facts.append(f"parts from the folders {', '.join(parts)}")
    if not columns.labelled:
        return
    account.facts.append("labels from the folders' names")
    writers = dict.fromkeys(tuple(place[:2]) for place in places.values() if place[1:])
    if (columns.author or "").lower() in WRITER_CHOICES:
        return
    if writers:
        account.facts.append("writers from the folders under those")
        account.guessed_writer = "the folders under the labels"
        if shared := [name for name, count in Counter(name for _, name in writers).items() if count > 1]:
            account.doubts.append(
                f"the folders {some(shared)} lie under several labels, and each is taken for a different writer; "
                'if they are topics or levels, pass `author_column="file"`'
            )
    elif is_xml:
        account.guessed_writer = "the authors in the XML headers"
