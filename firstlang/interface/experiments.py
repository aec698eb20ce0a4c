"""Training and evaluating on a corpus."""

import html
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from firstlang.interface import arguments
from firstlang.interface.arguments import CorpusKeywords, CorpusLike, PathLike
from firstlang.interface.model import Model, load
from firstlang.models.bundle.contents import Bundle
from firstlang.models.errors import FirstlangError, UnavailableError
from firstlang.models.inference.options import Priors
from firstlang.models.llm.client import LanguageModel
from firstlang.training.evaluation.results import prediction_rows
from firstlang.training.evaluation.study import Design, Study, run_study
from firstlang.training.train import train_bundle


class Report(dict[str, Any]):
    """An evaluation's figures, under the keys of its JSON. A notebook shows it as the whole report."""

    def __init__(self, study: Study) -> None:
        super().__init__(study.as_json())
        self._study = study

    def to_html(self) -> str:
        """A page that needs no other file. It quotes the corpus."""
        from firstlang.training.report.rendering import render_report

        return render_report(self._study)

    def to_pandas(self) -> Any:
        """A row for each scored document and model: its true and predicted labels, probabilities and fold."""
        header, *rows = prediction_rows(self._study.evaluation, self._study.split)
        return data_frame(rows, header)

    def _repr_html_(self) -> str:
        return in_frame(self.to_html())


def in_frame(page: str) -> str:
    """So that its styles stay out of the notebook's."""
    style = "width:100%;height:44rem;border:0"
    return f'<iframe sandbox title="firstlang" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


def data_frame(rows: Any, columns: Sequence[str]) -> Any:
    try:
        import pandas
    except ImportError as error:
        raise UnavailableError("a DataFrame needs pandas; run pip install pandas") from error
    return pandas.DataFrame(rows, columns=columns)


def train(
    corpus: CorpusLike,
    recipe: PathLike = "default",
    *,
    dev: CorpusLike | None = None,
    seed: int = 0,
    jobs: int = -1,
    llm: LanguageModel | None = None,
    verbose: bool = False,
    **keywords: Unpack[CorpusKeywords],
) -> Model:
    """From a path, a DataFrame or dicts with a table's columns. `recipe` is a built-in name or a TOML file.

    >>> habits = {"Polish": "I have possibility to", "Spanish": "It depends of how we"}
    >>> rows = [{"l1": l1, "text": f"{habit} travel {n} times."} for l1, habit in habits.items() for n in range(10)]
    >>> train(rows, recipe="large").predict("Now I have possibility to work.").label
    'Polish'
    """
    with arguments.call(verbose) as warnings:
        run, options = arguments.start_run(recipe, seed, jobs, llm), arguments.corpus_options(keywords)
        return Model(train_bundle(arguments.sources_of(corpus), options, run, _dev(dev)), warnings, llm)


def evaluate(
    corpus: CorpusLike,
    recipe: PathLike | None = None,
    *,
    bundle: Model | PathLike | None = None,
    model: str | None = None,
    against: CorpusLike | None = None,
    folds: int | None = None,
    dev: CorpusLike | None = None,
    priors: Priors | None = None,
    audit: bool = True,
    seed: int = 0,
    jobs: int = -1,
    llm: LanguageModel | None = None,
    verbose: bool = False,
    **keywords: Unpack[CorpusKeywords],
) -> Report:
    """A recipe on held-out folds or parts; or a trained `bundle` on the whole corpus.

    `model` scores only that one of the bundle's. `against` is another system's predictions, by id, to compare with.

    >>> habits = {"Polish": "I have possibility to", "Spanish": "It depends of how we"}
    >>> rows = [{"l1": l1, "text": f"{habit} travel {n} times."} for l1, habit in habits.items() for n in range(10)]
    >>> evaluate(rows, recipe="large", folds=2, audit=False)["tracks"]["essay"]["models"]["joined"]["accuracy"]
    1.0
    """
    if isinstance(recipe, Model) or (bundle is not None and (recipe or folds or dev is not None)):
        raise FirstlangError("a trained model goes in `bundle`, and then takes no `recipe`, `folds` or `dev`")
    if model is not None and (bundle is None or not isinstance(model, str)):
        raise FirstlangError("a trained model goes in `bundle`, and `model` is the name of one of its models")
    if folds is not None and folds < 2:
        raise FirstlangError("`folds` must be 2 or more")
    with arguments.call(verbose):
        opened = None if bundle is None else (bundle if isinstance(bundle, Model) else load(bundle))._bundle
        tables = [] if against is None else arguments.sources_of(against)
        design = Design(opened, folds, _dev(dev), _priors(priors), audit, against=tables, model=model)
        run, options = (
            arguments.start_run(recipe or "default", seed, jobs, llm or _llm(bundle)),
            arguments.corpus_options(keywords),
        )
        return Report(run_study(arguments.sources_of(corpus), options, design, run))


def compare(
    corpus: CorpusLike,
    model: Model | PathLike,
    other: Model | CorpusLike,
    *,
    priors: Priors | None = None,
    seed: int = 0,
    verbose: bool = False,
    **keywords: Unpack[CorpusKeywords],
) -> Report:
    """`model`'s report, whose "comparisons" give it minus `other`: a model, or a table of ids and predictions.

    >>> rows = [{"id": n, "l1": "Polish", "text": f"I have possibility to travel {n} times."} for n in range(10)]
    >>> guesses = [{"id": n, "prediction": "Polish" if n < 4 else "German"} for n in range(10)]
    >>> compare(rows, load(), guesses)["comparisons"][0]["accuracy"]["other"]
    0.4
    """
    with arguments.call(verbose):
        design = Design(_named(model, "model"), priors=_priors(priors), audit=False)
        if isinstance(other, Model) or (isinstance(other, str | os.PathLike) and not _is_table(Path(other))):
            design = replace(design, other_bundles=[_named(other, "other")])
        else:
            design = replace(design, against=arguments.sources_of(other))
        run, options = (
            arguments.start_run("default", seed, -1, _llm(model) or _llm(other)),
            arguments.corpus_options(keywords),
        )
        return Report(run_study(arguments.sources_of(corpus), options, design, run))


def _named(model: Model | PathLike, name: str) -> Bundle:
    """Bundles are named after their recipes, which two may share."""
    if isinstance(model, Model):
        return replace(model._bundle, name=name)
    return replace(load(model)._bundle, name=os.fspath(model))


def _llm(model: object) -> LanguageModel | None:
    return model._llm if isinstance(model, Model) else None


def _is_table(path: Path) -> bool:
    return path.is_file() or (bool(path.suffix) and not path.is_dir())


def _priors(priors: Priors | None) -> Priors | None:
    return arguments.options_of(None, None, priors).priors


def _dev(dev: CorpusLike | None) -> Any:
    if dev is None:
        return None
    source, *others = arguments.sources_of(dev)
    if others:
        raise FirstlangError("`dev` takes one corpus")
    return source
