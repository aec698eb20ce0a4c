"""Tells a person's first language from their English. Only what `__all__` lists is public.

>>> import firstlang
>>> answer = firstlang.load().predict("I am agree with this idea, because it depends of the person.")
>>> answer.label == answer.candidates[0]
True
"""

from importlib import import_module as _import_module
from pathlib import Path as _Path
from typing import TYPE_CHECKING as _TYPE_CHECKING

# In a checkout `app`, `models` and `training` lie beside this folder; an install puts them inside it.
if not (_Path(__file__).parent / "models").is_dir():
    __path__.append(str(_Path(__file__).parent.parent))

__all__ = [
    "Answers",
    "Features",
    "FirstLangClassifier",
    "FirstlangError",
    "LanguageModel",
    "Mix",
    "Model",
    "Prediction",
    "Report",
    "compare",
    "evaluate",
    "features",
    "load",
    "train",
]

# Names load on first use, so that serving and predicting import no scikit-learn.
if _TYPE_CHECKING:
    from firstlang.interface.answers import Answers
    from firstlang.interface.estimator import FirstLangClassifier
    from firstlang.interface.experiments import Report, compare, evaluate, train
    from firstlang.interface.model import Model, load
    from firstlang.interface.patterns import Features, features
    from firstlang.models.errors import FirstlangError
    from firstlang.models.inference.mix import Mix
    from firstlang.models.llm.client import LanguageModel
    from firstlang.models.prediction import Prediction
else:
    _HOMES = {
        "interface.answers": ("Answers",),
        "interface.estimator": ("FirstLangClassifier",),
        "interface.experiments": ("Report", "compare", "evaluate", "train"),
        "interface.model": ("Model", "load"),
        "interface.patterns": ("Features", "features"),
        "models.errors": ("FirstlangError",),
        "models.inference.mix": ("Mix",),
        "models.llm.client": ("LanguageModel",),
        "models.prediction": ("Prediction",),
    }

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return _import_module("importlib.metadata").version("firstlang")
        for home, names in _HOMES.items():
            if name in names:
                return getattr(_import_module(f"firstlang.{home}"), name)
        raise AttributeError(f"module 'firstlang' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
