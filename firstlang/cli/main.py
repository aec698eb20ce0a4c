"""The `firstlang` command. Each command imports what it needs, so that serving never loads training."""

import sys

import typer

from firstlang import embed, evaluate, info, predict, serve, train
from models.errors import FirstlangError

cli = typer.Typer(
    help="Tells a person's first language from their English.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (serve.serve, train.train, evaluate.evaluate, predict.predict, embed.embed, info.info):
    cli.command()(command)


def main() -> None:
    try:
        cli(prog_name="firstlang")
    except (FirstlangError, OSError, MemoryError) as error:
        print(f"Error: {_message(error)}", file=sys.stderr)
        sys.exit(1)


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "out of memory; lower --jobs, or use --recipe large"
    return str(error)
