from collections import Counter
from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from firstlang.models.text.hashing import code_points, hash_span
from firstlang.models.text.spaces import parse_space
from firstlang.models.text.views import analyse
from firstlang.training.features import ngrams


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.text("abc", max_size=30), min_size=1, max_size=9), st.integers(1, 4), st.integers(1, 3))
def test_a_vocabulary_and_its_matrix_are_the_plain_counts(strings, order, min_df):
    counts = [Counter(hash_span(code_points(s), i, i + order) for i in range(len(s) - order + 1)) for s in strings]
    df = Counter(key for text in counts for key in text)
    keys = sorted(key for key in df if df[key] >= min_df)
    tf = np.array([[text[key] for key in keys] for text in counts], float)

    space, texts = parse_space(f"rchar{order}.nnc"), [analyse(string) for string in strings]
    with patch.object(ngrams, "BATCH", 4):
        vocabulary = ngrams.fit_vocabulary(space, texts, min_df)
        matrix = ngrams.vectorise(space, vocabulary, texts)

    assert vocabulary.keys[:-1].tolist() == keys
    np.testing.assert_allclose(vocabulary.idf[:-1], [np.log(len(texts) / df[key]) + 1 for key in keys], rtol=1e-3)
    np.testing.assert_allclose(matrix.toarray(), tf / np.linalg.norm(tf, axis=1, keepdims=True).clip(1), atol=1e-6)
