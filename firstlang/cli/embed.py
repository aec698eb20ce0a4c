"""`firstlang embed`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from firstlang.cli.flags import BundleFolder, check_output, open_bundle
from firstlang.models.errors import FirstlangError, InputError


def embed(
    recordings: Annotated[list[Path], Argument(metavar="AUDIO...", help="Recordings, folders, or tables of them.")],
    out: Annotated[Path, Option(metavar="FILE.json", help="Gets each id's vector, as --ivectors reads them.")],
    bundle: BundleFolder = None,
) -> None:
    """Turn recordings into the vectors that a bundle takes."""
    from firstlang.models.audio import listening
    from firstlang.models.audio.decoding import decode
    from firstlang.training.data.readers.paths import read_documents
    from firstlang.training.data.readers.table import Columns
    from firstlang.training.progress import say, task

    check_output(out, "--out", (".json",))
    opened, files = open_bundle(bundle), dict[str, Path]()
    for path in recordings:
        found = [(d.id, d.audio) for d in read_documents(path, Columns(labelled=False)) if d.audio]
        if not found:
            raise FirstlangError(f"{path}: is not a recording, and names none")
        for id, file in found:
            if files.setdefault(id, file) != file:
                raise FirstlangError(f'{file} and {files[id]} would both get the id "{id}"; rename one')
    vectors = {}
    with task("recordings", len(files)) as advance:
        for id, file in files.items():
            try:
                sample = listening.embed(opened, decode(file.read_bytes()))
            except InputError as error:
                raise FirstlangError(f"{file}: {error.problem}") from error
            vectors[id] = sample.ivector.tolist()  # type: ignore[union-attr]
            advance()
    out.write_text(json.dumps(vectors) + "\n", encoding="utf-8")
    say(f"Wrote {len(vectors)} vectors of the extractor {sample.extractor} to {out}.")
