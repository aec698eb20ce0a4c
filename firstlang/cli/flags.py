"""Flags that several commands share."""

import inspect
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Context, Option

from firstlang.models.errors import FirstlangError

if TYPE_CHECKING:
    from firstlang.models.bundle.contents import Bundle
    from firstlang.models.inference.predictor import Predictor
    from firstlang.training.data.loading import CorpusOptions
    from firstlang.training.outputs import Outputs
    from firstlang.training.run import Run

OUTPUT_FLAGS = ("out", "report", "table", "predictions", "folds_out")  # any other path in a flag is an input


def _warn_of_repeats(context: Context, value: Any) -> Any:
    """Click keeps the last value of a repeated flag and says nothing. This checks all of a command's flags, once."""
    from firstlang.training.progress import warn

    if not context.meta.get("repeats checked"):
        context.meta["repeats checked"] = True
        typed = [argument.partition("=")[0] for argument in sys.argv]
        for flag in context.command.params:
            times = sum(typed.count(name) for name in flag.opts if name.startswith("--"))
            if times > 1 and not flag.multiple and not getattr(flag, "is_flag", False):
                warn(f"{flag.opts[0]} is given {times} times, and only the last one counts")
    return value


def _column(help: str) -> Any:
    return Option(metavar="COLUMN", help=help, callback=_warn_of_repeats)


Corpora = Annotated[list[Path], Argument(metavar="CORPUS...", help="Tables or corpus folders; they are pooled.")]
BundleFolder = Annotated[
    Path | None,
    Option(
        "--bundle",
        metavar="DIR",
        envvar="FIRSTLANG_BUNDLE",
        help="A folder, starter or open. Default: starter.",
        callback=_warn_of_repeats,
    ),
]
RecipeName = Annotated[str | None, Option("--recipe", metavar="NAME|FILE", help="A built-in recipe or a TOML file.")]
Dev = Annotated[Path | None, Option(metavar="CORPUS", help="A dev set.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="The same seed repeats the result on a CPU.")]
Jobs = Annotated[int, Option(min=-1, help="Fits to run at once; -1 uses every core.")]
Device = Annotated[str | None, Option(help="For torch: cpu, cuda, cuda:1. Default: a GPU if there is one.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Fit on this Dask cluster.")]
UniformPriors = Annotated[Literal["uniform"] | None, Option(help="Treat all labels as equally common.")]
ModelName = Annotated[str | None, Option(metavar="NAME", help="One that `info` lists, or llm.")]
Per = Annotated[str | None, Option(metavar="COLUMN|folder|name", help="Join each person's texts and recordings.")]
Transcribe = Annotated[bool, Option("--transcribe", help="A recording also gives a transcript, and both answer.")]
AudioColumn = Annotated[str | None, _column("The column that names the recordings.")]
IdColumn = Annotated[str | None, _column("The column of ids.")]


def _corpus_options(
    text_column: Annotated[str | None, _column("The column of essays, or of their files.")] = None,
    label_column: Annotated[str | None, _column("The column of first languages.")] = None,
    author_column: Annotated[str | None, _column("The column that names the writer.")] = None,
    audio_column: AudioColumn = None,
    id_column: IdColumn = None,
    prompt_column: Annotated[str | None, _column("The column of tasks or topics.")] = None,
    level_column: Annotated[str | None, _column("The column of proficiency levels.")] = None,
    group_by: Annotated[str | None, _column("Hold out whole groups of this column.")] = None,
    languages: Annotated[str, Option(metavar="A,B", help="Only these labels.", show_default=False)] = "",
    label_map: Annotated[Path | None, Option(metavar="FILE", help="Lines of old,new; no new drops the rows.")] = None,
    other_below: Annotated[int, Option(min=0, metavar="N", help="Labels with fewer authors become Other.")] = 0,
    ivectors: Annotated[Path | None, Option(metavar="PATH", help="Vectors by id: JSON, Kaldi or .npy files.")] = None,
    extractor: Annotated[str | None, Option(metavar="NAME", help="What made the vectors.")] = None,
) -> "CorpusOptions":
    from firstlang.training.data.loading import CorpusOptions
    from firstlang.training.data.readers.columns import Columns

    names = [name.strip() for name in languages.split(",") if name.strip()]
    columns = Columns(
        text_column,
        label_column,
        author_column,
        audio=audio_column,
        id=id_column,
        prompt=prompt_column,
        level=level_column,
    )
    return CorpusOptions(columns, group_by, names, label_map, other_below, ivectors, extractor)


def with_corpus_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the corpus flags in place of the command's first parameter, which gets them as one object.

    That object also keeps the command's outputs from replacing any file that is read with it.
    """
    shared = inspect.signature(_corpus_options).parameters
    parameters = [*list(inspect.signature(command).parameters.values())[1:], *shared.values()]

    @wraps(command)
    def run(**flags: Any) -> None:
        outputs = planned_outputs(flags)
        options = _corpus_options(**{name: flags.pop(name) for name in shared})
        command(replace(options, outputs=outputs), **flags)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def open_bundle(folder: Path | None) -> "Bundle":
    from firstlang.models.bundle.storage import load_bundle

    return load_bundle(folder)


def open_predictor(folder: Path | None, falls_back: bool = True) -> "Predictor":
    from firstlang.models.inference.predictor import Predictor
    from firstlang.training.data.loading import max_characters

    bundle = open_bundle(folder)
    return Predictor.from_environment(
        bundle, cache_replies=True, max_characters=max_characters(), falls_back=falls_back
    )


def start_run(recipe: str | None, seed: int, jobs: int, device: str | None) -> "Run":
    from firstlang.training.recipe import load_recipe
    from firstlang.training.run import Run

    if device:
        os.environ["FIRSTLANG_DEVICE"] = device
    return Run(load_recipe(recipe or "default"), seed, jobs or -1)


def planned_outputs(flags: Mapping[str, Any]) -> "Outputs":
    """Refuses an output that another flag names too, as an input or an output."""
    from firstlang.training.outputs import Outputs

    written = {name: path for name, path in flags.items() if name in OUTPUT_FLAGS and path}
    outputs = Outputs({f"--{name.replace('_', '-')}": path for name, path in written.items()})
    for name, value in flags.items():
        for item in value if isinstance(value, list) else [value]:
            if name not in written and (isinstance(item, Path) or (name == "recipe" and item)):
                for path in (Path(item), *(Path(item).glob("*") if name == "bundle" else ())):
                    outputs.spare(path)
    return outputs


def check_output(path: Path | None, flag: str, suffixes: tuple[str, ...] | None = None) -> None:
    """Before the work, so that a slip in a name doesn't cost an hour."""
    if path is None:
        return
    if suffixes and path.suffix.lower() not in suffixes:
        raise FirstlangError(f"{flag} {path}: the extension picks the format; use {', '.join(suffixes)}")
    if path.is_dir():
        raise FirstlangError(f"{flag} {path}: is a folder; name a file")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise FirstlangError(f"{flag} {path}: you may not write there; choose another file")
