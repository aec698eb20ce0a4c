"""The public release of the Cambridge FCE scripts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from firstlang.models.errors import InputError
from firstlang.models.sample import Sample
from firstlang.training.data.account import Account
from firstlang.training.data.corpus import TEST, TRAIN, Document
from firstlang.training.data.readers import markup
from firstlang.training.data.readers.files import files_under, read_text

TEST_EXAM = "0100_2001_6"  # its makers' test set, which leaves out the other scripts of 2001


def recognise(folder: Path) -> Path | None:
    for root in (folder / "dataset", *folder.glob("*/dataset"), folder):
        first = next(root.glob("*/doc*.xml"), None) or next(root.glob("doc*.xml"), None)
        if first and "<learner>" in read_text(first)[:1000]:
            return root
    return None


def read(root: Path, account: Account) -> Iterator[Document]:
    account.facts.append("Cambridge FCE, without the examiners' corrections")
    for file in files_under(root, ".xml"):
        account.outputs.spare(file)
        exam = file.parent.name
        document = Document(
            id=f"{exam}/{file.stem}",
            where=str(file),
            label=None,
            sample=Sample(),
            part=TEST if exam == TEST_EXAM else TRAIN,
            columns={"prompt": exam, "exam": exam},
        )
        try:
            yield _with_script(document, markup.parse(read_text(file)))
        except InputError as error:
            yield replace(document, problem=error)


def _with_script(document: Document, script: Element) -> Document:
    head = script.find("head")
    answers = ["\n".join(map(markup.as_written, answer)) for answer in script.iter("coded_answer")]
    return replace(
        document,
        label=script.findtext(".//personnel/language"),
        sample=Sample(re.sub(" {2,}", " ", "\n\n".join(answers))),
        author=None if head is None else head.get("sortkey"),
    )
