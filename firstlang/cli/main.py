"""The `firstlang` command. Each command imports what it needs, so that serving never loads training."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer

from firstlang.cli import adapt, embed, evaluate, features, info, label, mix, predict, serve, train
from firstlang.cli.progress import Terminal
from firstlang.cli.wording import with_flags
from firstlang.models.errors import OPTION_FIELDS, FirstlangError, InputError
from firstlang.training.progress import listening

cli = typer.Typer(
    help="Tells a person's first language from their English.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    serve.serve,
    train.train,
    evaluate.evaluate,
    features.features,
    predict.predict,
    adapt.adapt,
    mix.mix,
    label.label,
    embed.embed,
    info.info,
):
    cli.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"firstlang {version('firstlang')}")
        raise typer.Exit


@cli.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    try:
        with listening(Terminal()):
            cli(prog_name="firstlang")
    except (FirstlangError, OSError, MemoryError) as error:
        print(f"Error: {_message(error)}", file=sys.stderr)
        sys.exit(1)


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "out of memory; give it less at a time. Training needs less with --jobs 1 or --recipe large"
    if isinstance(error, InputError) and error.field in OPTION_FIELDS:
        return f"--{error}"
    return with_flags(str(error))
