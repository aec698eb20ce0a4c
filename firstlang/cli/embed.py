"""`firstlang embed`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from firstlang.cli import flags
from firstlang.models.errors import FirstlangError, InputError

if TYPE_CHECKING:
    from firstlang.models.bundle.contents import Bundle
    from firstlang.models.sample import Sample
    from firstlang.training.data.corpus import Document
    from firstlang.training.data.inputs import Inputs


def embed(
    recordings: Annotated[list[Path], Argument(metavar="AUDIO...", help="Recordings, folders, or tables of them.")],
    out: Annotated[Path, Option(metavar="FILE.json", help="Gets each id's vector, as --ivectors reads them.")],
    bundle: flags.BundleFolder = None,
    audio_column: flags.AudioColumn = None,
    id_column: flags.IdColumn = None,
) -> None:
    """Turn recordings into the vectors that a bundle takes."""
    from firstlang.models.audio.listening import embedder_of
    from firstlang.training.data.inputs import Inputs
    from firstlang.training.data.options import CorpusOptions
    from firstlang.training.data.readers.columns import Columns
    from firstlang.training.outputs import write_whole
    from firstlang.training.progress import say, task

    outputs = flags.planned_outputs({"out": out, "bundle": bundle})
    flags.check_output(out, "--out", (".json",))
    opened = flags.open_bundle(bundle)
    documents = _recorded(Inputs(recordings, CorpusOptions(Columns(audio=audio_column, id=id_column), outputs=outputs)))
    if not any(document.audio for document in documents):
        raise FirstlangError(f"{recordings[0]}: is not a recording, and names none")
    embedder_of(opened)
    vectors, extractor = {}, None
    with task("recordings", len(documents)) as advance:
        for document in documents:
            if (sample := _heard(opened, document)) and sample.ivector is not None:
                vectors[document.id], extractor = sample.ivector.tolist(), sample.extractor
            advance()
    if not vectors:
        raise FirstlangError(f"no recording gave a vector, so {out} was not written")
    write_whole(out, json.dumps(vectors) + "\n")
    failed = f" {len(documents) - len(vectors):,} got an error instead." if len(vectors) < len(documents) else ""
    say(f"Wrote {len(vectors)} vectors of the extractor {extractor} to {out}.{failed}")
    if failed:
        raise Exit(1)


def _recorded(inputs: "Inputs") -> list["Document"]:
    """Those with a recording, each once, and the rows that can't be read."""
    from firstlang.training.data.account import some
    from firstlang.training.progress import warn

    documents, others = dict[str, "Document"](), []
    for document in inputs:
        if not document.audio and not (document.problem and document.problem.field in ("row", "file")):
            others.append(document.id)
        elif (first := documents.setdefault(document.id, document)).audio != document.audio:
            raise FirstlangError(f'{document.where} and {first.where} would both get the id "{first.id}"; rename one')
    if others:
        warn(f"left out {len(others):,} with no recording: {some(others)}")
    return list(documents.values())


def _heard(bundle: "Bundle", document: "Document") -> "Sample | None":
    from firstlang.models.audio.listening import hear
    from firstlang.models.sample import Sample
    from firstlang.training.progress import say, warn

    try:
        if document.problem or not document.audio:
            raise document.problem or InputError("audio", "there is none")
        sample = hear(bundle, Sample(), document.audio.read_bytes())
    except InputError as error:
        say(f"Error: {document.where}: {error.problem}")
        return None
    for notice in sample.notices:
        warn(f"{document.where}: {notice.message}")
    return sample
