import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from firstlang import FirstLangClassifier
from tests.invented import people

FRAME = pd.DataFrame(people(12, habit=0.25))
TEXTS, LABELS = FRAME["text"], FRAME["l1"]


@pytest.fixture
def recipe(tmp_path):
    (tmp_path / "r.toml").write_text('spaces = ["bow1"]\n[models.joined]\n[models.baseline]')
    return tmp_path / "r.toml"


def test_it_works_in_a_pipeline_under_cross_validation(recipe):
    pipeline = make_pipeline(FunctionTransformer(lambda frame: frame[["text"]].to_numpy()), FirstLangClassifier(recipe))
    assert cross_val_score(pipeline, FRAME, LABELS, cv=3).min() > 0.9


def test_a_grid_search_chooses_among_its_models(recipe):
    search = GridSearchCV(
        FirstLangClassifier(recipe), {"model": ["joined", "baseline"]}, cv=GroupKFold(2), scoring="neg_log_loss"
    )
    scores = search.fit(TEXTS, LABELS, groups=np.arange(36) // 6).cv_results_["mean_test_score"]
    assert scores[0] != scores[1]
    assert scores.min() > -0.5


def test_labels_keep_their_type_and_it_survives_clone_and_joblib(recipe, tmp_path):
    numbers = LABELS.map({"German": 10, "Polish": 2, "Spanish": 7})
    fitted = FirstLangClassifier(recipe).fit(TEXTS, numbers)
    expected = fitted.predict_proba(TEXTS)
    joblib.dump(fitted, tmp_path / "model")
    assert (fitted.classes_.tolist(), fitted.predict(TEXTS).tolist()) == ([2, 7, 10], numbers.tolist())
    np.testing.assert_array_equal(joblib.load(tmp_path / "model").predict_proba(TEXTS), expected)
    with pytest.raises(NotFittedError):
        clone(fitted).predict(TEXTS)


def test_groups_keep_an_authors_texts_from_flattering_the_calibration(recipe):
    authors = np.arange(96) // 4
    texts = [
        f"{row['text']} {f'signed{author} ' * 9}" for row, author in zip(people(32, habit=0), authors, strict=True)
    ]
    sure = [
        FirstLangClassifier(recipe).fit(texts, authors % 2, groups=groups).predict_proba(texts).max(axis=1).mean()
        for groups in (None, authors)
    ]
    assert sure[0] > 0.9 > 0.7 > sure[1]
