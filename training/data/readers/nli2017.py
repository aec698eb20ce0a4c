"""The NLI Shared Task 2017. Its tokenised copies are not read, since serving couldn't tokenise alike."""

from pathlib import Path

from firstlang.models.errors import FirstlangError
from firstlang.models.sample import TEXT_INPUTS, Sample
from firstlang.training.data.account import Account
from firstlang.training.data.corpus import DEV, TEST, TRAIN, Document
from firstlang.training.data.readers.columns import Columns
from firstlang.training.data.readers.table import read_table, sound
from firstlang.training.data.readers.vectors import read_vectors


def recognise(folder: Path) -> Path | None:
    return next((data for data in (folder / "data", folder) if any(data.glob("labels/*/labels.*.csv"))), None)


def read(data: Path, account: Account) -> list[Document]:
    account.facts.append("NLI-2017, from its untokenised texts")
    documents = []
    for part in (TRAIN, DEV, TEST):
        if not (table := data / "labels" / part / f"labels.{part}.csv").is_file():
            continue
        account.outputs.spare(table)
        rows = list(map(sound, read_table(table, Columns(labelled=part != TEST, vectors_apart=True))))
        blind = part == TEST and len({row.label for row in rows}) == 1  # every row says GER
        if blind:
            account.facts.append("its test part has no real labels, so it is never scored")
        files = [data / base / part / "ivectors.json" for base in ("features/ivectors", "ivectors")]
        vectors = next((read_vectors(file, account.outputs) for file in files if file.is_file()), {})
        essays, transcripts = (_originals(data / name / part) for name in ("essays", "speech_transcriptions"))
        for row in rows:
            texts = zip(TEXT_INPUTS, (folder / f"{row.id}.txt" for folder in (essays, transcripts)), strict=True)
            prompt = row.columns.get("essay_prompt") or row.columns.get("speech_prompt", "")
            documents.append(
                Document(
                    id=row.id,
                    where=row.where,
                    label=None if blind else row.label,
                    sample=Sample(ivector=vectors.get(row.id)),
                    files={name: file for name, file in texts if file.is_file()},
                    part=part,
                    columns={**row.columns, "prompt": prompt},
                )
            )
    return documents


def _originals(folder: Path) -> Path:
    if (folder / "tokenized").is_dir() and not (folder / "original").is_dir():
        raise FirstlangError(f"{folder}: has only tokenized texts, and requests will be untokenised; add original/")
    return folder / "original"
