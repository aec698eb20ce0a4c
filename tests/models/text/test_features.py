import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize

from firstlang.models.text.float16 import to_halves
from firstlang.models.text.lexicon import TAGS
from firstlang.models.text.masking import mask_names
from firstlang.models.text.normalising import normalise
from firstlang.models.text.spaces import PAPER_SPACES, parse_space
from firstlang.models.text.table import NgramTable
from firstlang.models.text.views import CHAR, POS, analyse
from firstlang.training.features.ngrams import fit_vocabulary, vectorise
from tests.invented import people

STRINGS = [row["text"] for row in people(8)] + ["Él dijo: naïve café, naïve café. " * 300, "Él dijo: naïve café!"]
TEXTS = [analyse(string) for string in STRINGS]


def tokens(string):
    return "".join(map(chr, analyse(string).view(CHAR)))


def tags(string):
    return " ".join(TAGS[tag] for tag in analyse(string).view(POS))


def scikit_learn_matrix(space):
    name, _, weighting = space.partition(".")
    view, order = name[:-1], int(name[-1])
    spaced = [" ".join(s.lower().translate({ord(m): f" {m}" for m in ".,:!"}).split()) for s in STRINGS]
    strings = {"rchar": STRINGS, "char": spaced, "bow": spaced, "pos": [tags(s) for s in STRINGS]}[view]
    units = {"analyzer": "char"} if "char" in view else {"token_pattern": r"\w+" if view == "bow" else r"\S+"}
    counts_only = view == "pos" or weighting == "nnc"
    options = {"sublinear_tf": not counts_only, "use_idf": not counts_only, "binary": weighting == "btc"}
    vectoriser = TfidfVectorizer(
        ngram_range=(order, order), lowercase=False, min_df=2, smooth_idf=False, **units, **options
    )
    return vectoriser.fit_transform(strings)


@pytest.mark.parametrize("space", [*PAPER_SPACES, "rchar1", "rchar2", "bow1.nnc", "rchar4.btc"])
def test_a_space_equals_scikit_learns(space):
    ours = vectorise(parse_space(space), fit_vocabulary(parse_space(space), TEXTS, 2), TEXTS)
    theirs = scikit_learn_matrix(space)
    assert ours.shape == theirs.shape
    # Columns are in another order, so compare what doesn't depend on it; idf is kept as float16.
    np.testing.assert_allclose(np.sort(ours.toarray()), np.sort(theirs.toarray()), atol=1e-3)
    np.testing.assert_allclose((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray(), atol=1e-3)


def test_the_papers_idf_has_no_added_one():
    space = parse_space("rchar3")
    counts = (
        CountVectorizer(analyzer="char", ngram_range=(3, 3), lowercase=False, min_df=2).fit_transform(STRINGS).toarray()
    )
    theirs = normalize((1 + np.log(counts.clip(1))) * (counts > 0) * np.log(len(counts) / (counts > 0).sum(axis=0)))
    ours = vectorise(space, fit_vocabulary(space, TEXTS, 2, idf_offset=0), TEXTS).toarray()
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-3)


def test_max_features_keeps_the_commonest():
    space = parse_space("bow1.nnc")
    texts = [analyse(string) for string in ("a b c", "a b", "a b c", "a")]
    assert sorted(vectorise(space, fit_vocabulary(space, texts, 1, max_features=2), texts).getnnz(axis=0)) == [3, 4]


SPACES = ("rchar2", "rchar5", "char3", "bow1", "pos2", "mixed2", "shape3", "token2.btr")
VOCABULARIES = {space: fit_vocabulary(parse_space(space), TEXTS, 2) for space in SPACES}
WEIGHTS = {s: np.random.default_rng(0).normal(size=(len(v.keys) - 1, 21)) for s, v in VOCABULARIES.items()}
TABLE = NgramTable.pack({space: (VOCABULARIES[space], WEIGHTS[space]) for space in SPACES})


@given(st.lists(st.sampled_from(STRINGS[0].split()) | st.text(), max_size=30).map(" ".join))
def test_the_serving_table_scores_like_the_training_matrix(string):
    text = analyse(normalise(string))
    expected = [vectorise(parse_space(s), VOCABULARIES[s], [text]) @ WEIGHTS[s] for s in TABLE.spaces]
    np.testing.assert_allclose(TABLE.score(text, np.array([[0, 21]] * len(SPACES))), np.ravel(expected), atol=5e-3)


def test_halves_hold_no_infinity_and_no_subnormal():
    assert to_halves(np.array([1e9, -1e9, 1e-6, 0.5])).tolist() == [65504, -65504, 0, 0.5]


def test_tokens_follow_the_penn_treebank():
    assert tokens("I can't pay 3.50, it's well-known (we've O'Neil).") == (
        "i ca n't pay 3.50 , it 's well-known ( we 've o'neil ) ."
    )


@given(st.text())
def test_tokenising_loses_nothing_but_blanks(string):
    string = normalise(string)
    assert len(tokens(string).replace(" ", "")) == len("".join(string.split()))


def test_context_mends_a_words_commonest_tag():
    assert tags("They want to work") == "PRP VBP TO VB"
    assert tags("The work of Zorblat is flarping") == "DT NN IN NNP VBZ VBG"


@given(st.text(alphabet="aé \n'\"-.", min_size=1))
def test_the_editors_marks_are_removed(string):
    edited = unicodedata.normalize("NFD", string).replace("\n", "\r\n").replace("'", "’").replace('"', "“")
    assert normalise(f"\ufeff {edited}\n") == normalise(string) == string.strip()


def test_names_are_masked_and_sentence_openers_are_not():
    text = "Animals live in Warsaw. Zorblat said I don't like poland, the USA or NOISE."
    assert mask_names(text) == "Animals live in Name. Name said I don't like Name, the Name or NOISE."
