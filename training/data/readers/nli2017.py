"""The NLI Shared Task 2017. Its tokenised copies are not read, since serving couldn't tokenise alike."""

from pathlib import Path

from firstlang.models.errors import FirstlangError
from firstlang.models.sample import Sample
from firstlang.training.data.corpus import DEV, TEST, TRAIN, Document
from firstlang.training.data.readers.files import read_text
from firstlang.training.data.readers.table import Columns, read_table
from firstlang.training.data.readers.vectors import read_vectors


def recognise(folder: Path) -> Path | None:
    return next((data for data in (folder / "data", folder) if any(data.glob("labels/*/labels.*.csv"))), None)


def read(data: Path) -> list[Document]:
    documents = []
    for part in (TRAIN, DEV, TEST):
        if not (table := data / "labels" / part / f"labels.{part}.csv").is_file():
            continue
        rows = read_table(table, Columns(labelled=part != TEST, vectors_apart=True))
        blind = part == TEST and len({row.label for row in rows}) == 1  # every row says GER
        files = [data / base / part / "ivectors.json" for base in ("features/ivectors", "ivectors")]
        vectors = next((read_vectors(file) for file in files if file.is_file()), {})
        essays, transcripts = (_originals(data / name / part) for name in ("essays", "speech_transcriptions"))
        for row in rows:
            texts = [
                read_text(file) if (file := folder / f"{row.id}.txt").is_file() else None
                for folder in (essays, transcripts)
            ]
            prompt = row.columns.get("essay_prompt") or row.columns.get("speech_prompt", "")
            documents.append(
                Document(
                    id=row.id,
                    where=row.where,
                    label=None if blind else row.label,
                    sample=Sample(texts[0], texts[1], vectors.get(row.id)),
                    part=part,
                    columns={**row.columns, "prompt": prompt},
                )
            )
    return documents


def _originals(folder: Path) -> Path:
    if (folder / "tokenized").is_dir() and not (folder / "original").is_dir():
        raise FirstlangError(f"{folder}: has only tokenized texts, and requests will be untokenised; add original/")
    return folder / "original"
