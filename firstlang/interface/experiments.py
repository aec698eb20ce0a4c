"""Training and evaluating on a corpus."""

import html
from typing import Any, Unpack

from firstlang.interface import arguments
from firstlang.interface.arguments import CorpusKeywords, CorpusLike, PathLike
from firstlang.interface.model import Model, load
from firstlang.models.errors import FirstlangError
from firstlang.models.inference.options import Priors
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

    def _repr_html_(self) -> str:
        return in_frame(self.to_html())


def in_frame(page: str) -> str:
    """So that its styles stay out of the notebook's."""
    style = "width:100%;height:44rem;border:0"
    return f'<iframe sandbox title="firstlang" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


def train(
    corpus: CorpusLike,
    recipe: PathLike = "default",
    *,
    dev: CorpusLike | None = None,
    seed: int = 0,
    jobs: int = -1,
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
        run, options = arguments.start_run(recipe, seed, jobs), arguments.corpus_options(keywords)
        return Model(train_bundle(arguments.sources_of(corpus), options, run, _dev(dev)), warnings)


def evaluate(
    corpus: CorpusLike,
    recipe: PathLike | None = None,
    *,
    bundle: Model | PathLike | None = None,
    folds: int | None = None,
    dev: CorpusLike | None = None,
    priors: Priors | None = None,
    audit: bool = True,
    seed: int = 0,
    jobs: int = -1,
    verbose: bool = False,
    **keywords: Unpack[CorpusKeywords],
) -> Report:
    """A recipe on held-out folds or parts; or a trained `bundle` on the whole corpus.

    >>> habits = {"Polish": "I have possibility to", "Spanish": "It depends of how we"}
    >>> rows = [{"l1": l1, "text": f"{habit} travel {n} times."} for l1, habit in habits.items() for n in range(10)]
    >>> evaluate(rows, recipe="large", folds=2, audit=False)["tracks"]["essay"]["models"]["joined"]["accuracy"]
    1.0
    """
    if isinstance(recipe, Model) or (bundle is not None and (recipe or folds or dev is not None)):
        raise FirstlangError("a trained model goes in `bundle`, and then takes no `recipe`, `folds` or `dev`")
    if folds is not None and folds < 2:
        raise FirstlangError("`folds` must be 2 or more")
    with arguments.call(verbose):
        opened = None if bundle is None else (bundle if isinstance(bundle, Model) else load(bundle))._bundle
        design = Design(opened, folds, _dev(dev), arguments.options_of(None, None, priors).priors, audit)
        run, options = arguments.start_run(recipe or "default", seed, jobs), arguments.corpus_options(keywords)
        return Report(run_study(arguments.sources_of(corpus), options, design, run))


def _dev(dev: CorpusLike | None) -> Any:
    if dev is None:
        return None
    source, *others = arguments.sources_of(dev)
    if others:
        raise FirstlangError("`dev` takes one corpus")
    return source
