"""Fills the templates. Each page is one file that runs no script and asks the network for nothing."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from firstlang.models.bundle.card import CAUTION
from firstlang.models.prediction import percent

SUFFIXES = (".html", ".htm")


def render_page(template: str, **values: Any) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"percent": percent, "count": "{:,}".format, "figure": "{:.3f}".format}
    return templates.get_template(template).render(caution=CAUTION, **values)
