"""Tells a person's first language from their English."""

from pathlib import Path

# In a checkout `app`, `models` and `training` lie beside this folder; an install puts them inside it.
if not (Path(__file__).parent / "models").is_dir():
    __path__.append(str(Path(__file__).parent.parent))
