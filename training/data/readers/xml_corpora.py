"""The two corpora with one XML file a document: Cambridge FCE and INLI."""

import re
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from firstlang.models.errors import FirstlangError
from firstlang.models.sample import Sample
from firstlang.training.data.corpus import TEST, TRAIN, Document
from firstlang.training.data.readers.files import files_under, read_text

FCE_TEST_YEAR = "2001"


def recognise_fce(folder: Path) -> Path | None:
    for root in (folder / "dataset", *folder.glob("*/dataset"), folder):
        first = next(root.glob("*/doc*.xml"), None) or next(root.glob("doc*.xml"), None)
        if first and _parse(first).tag == "learner":
            return root
    return None


def read_fce(root: Path) -> list[Document]:
    documents = []
    for file in files_under(root, ".xml"):
        script = _parse(file)
        head = script.find("head")
        answers = ["\n".join(_as_written(p).strip() for p in answer) for answer in script.iter("coded_answer")]
        documents.append(
            Document(
                id=f"{file.parent.name}/{file.stem}",
                where=str(file),
                label=script.findtext(".//personnel/language"),
                sample=Sample(re.sub(" {2,}", " ", "\n\n".join(answers))),
                author=None if head is None else head.get("sortkey"),
                part=TEST if f"_{FCE_TEST_YEAR}_" in file.parent.name else TRAIN,
                columns={"prompt": file.parent.name, "exam": file.parent.name},
            )
        )
    return documents


def _as_written(element: Element) -> str:
    """Everything outside <c>, which holds the examiner's corrections."""
    inner = (("" if child.tag == "c" else _as_written(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)


def recognise_inli(folder: Path) -> Path | None:
    return folder if len(files_under(folder, ".xml")) > len(files_under(folder, ".txt")) else None


def read_inli(root: Path) -> list[Document]:
    return [
        Document(
            id=file.stem,
            where=str(file),
            label=None if file.parent == root else file.parent.name,
            sample=Sample("\n".join(text.strip() for text in _parse(file).itertext() if text.strip())),
        )
        for file in files_under(root, ".xml")
    ]


def _parse(file: Path) -> Element:
    try:
        return ElementTree.fromstring(read_text(file).lstrip())
    except ElementTree.ParseError as error:
        raise FirstlangError(f"{file}: is not well-formed XML ({error}); mend or remove it") from error
