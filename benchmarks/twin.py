"""The vote of 15 spaces as a competent user of scikit-learn would write it, and behind plain FastAPI.

To be fair to it, a text is tokenised and tagged once, and each space is vectorised once for all folds.
"""

import os
import warnings
from collections.abc import Sequence
from typing import Any

import joblib
import numpy as np
from fastapi import FastAPI
from pydantic import BaseModel
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC
from textblob.en import tag

from firstlang.models.calibration.combiners import Vote
from firstlang.models.text.spaces import PAPER_SPACES
from firstlang.training.ensemble.calibration import fit_gaussians


def views(texts: Sequence[str]) -> dict[str, list[str]]:
    tagged = [tag(text) for text in texts]
    return {
        "rchar": list(texts),
        "char": [" ".join(word for word, _ in tokens).lower() for tokens in tagged],
        "bow": [" ".join(word for word, _ in tokens if word[0].isalnum()).lower() for tokens in tagged],
        "pos": [" ".join(penn for _, penn in tokens) for tokens in tagged],
    }


def fit_space(space: str, texts: list[str], targets: np.ndarray) -> tuple[Pipeline, np.ndarray]:
    warnings.simplefilter("ignore")
    order, is_tags = int(space[-1]), space.startswith("pos")
    units = {"analyzer": "char"} if "char" in space else {"token_pattern": r"\S+"}
    vectoriser = TfidfVectorizer(
        ngram_range=(order, order), lowercase=False, min_df=2, sublinear_tf=not is_tags, use_idf=not is_tags, **units
    )
    matrix = vectoriser.fit_transform(texts)
    # liblinear applies a label's weight to its positives alone, which is the paper's cost factor.
    svm = LinearSVC(loss="hinge", class_weight=dict.fromkeys(np.unique(targets), 10), tol=0.01)
    held_out = cross_val_predict(svm, matrix, targets, cv=5, method="decision_function")
    return make_pipeline(vectoriser, svm.fit(matrix, targets)), held_out


class Twin:
    def __init__(self, texts: Sequence[str], labels: Sequence[str]) -> None:
        self.labels, targets = np.unique(labels, return_inverse=True)
        seen = views(texts)
        fits = joblib.Parallel(-1)(joblib.delayed(fit_space)(s, seen[s[:-1]], targets) for s in PAPER_SPACES)
        self.pipelines = [pipeline for pipeline, _ in fits]
        gaussians = fit_gaussians(np.stack([scores for _, scores in fits], axis=1), targets)
        self.vote = Vote(gaussians, weighted=False, temperature=5)

    def predict(self, text: str) -> dict[str, Any]:
        seen = views([text])
        scores = [p.decision_function(seen[s[:-1]])[0] for s, p in zip(PAPER_SPACES, self.pipelines, strict=True)]
        probabilities = np.exp(self.vote.log_probabilities(np.array(scores)))
        by_label = dict(zip(self.labels.tolist(), probabilities.tolist(), strict=True))
        return {"label": str(self.labels[probabilities.argmax()]), "probabilities": by_label}


class Essay(BaseModel):
    text: str


def create_app() -> FastAPI:
    twin, app = joblib.load(os.environ["TWIN"]), FastAPI()

    @app.post("/predict/essay")
    async def predict(essay: Essay) -> dict[str, Any]:  # on the loop, which is its fastest: it holds the GIL anyway
        return twin.predict(essay.text)

    @app.get("/health/ready")
    async def ready() -> None:
        return None

    return app
