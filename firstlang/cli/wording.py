"""The core's messages name options as Python keywords; on the command line those are flags."""

import re

_OPTIONS = (
    "against bundle control dev extractor folds group_by ivectors label_map languages other_below part per recipe"
)
_OPTION = re.compile(rf'`(\w+_column|{"|".join(_OPTIONS.split())})(?:="?([^`"]*)"?)?`')


def with_flags(message: str) -> str:
    return _OPTION.sub(lambda option: f"--{option[1].replace('_', '-')} {option[2] or ''}".rstrip(), message)
