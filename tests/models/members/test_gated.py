import numpy as np
import pytest
import torch
from scipy.special import expit

from firstlang.models import pretrained
from firstlang.models.errors import FirstlangError
from firstlang.models.members.gated.batching import make_batch
from firstlang.models.members.gated.network import GatedNetwork
from firstlang.models.members.gated.preparation import prepare, windows
from firstlang.models.members.gated.settings import GatedSettings
from firstlang.training.members.gated.fitting import Texts, fit_gated
from firstlang.training.members.gated.word_vectors import initial_vectors
from tests.conftest import client_for, firstlang, need_encoder, trained
from tests.invented import people, write_csv

CPU = torch.device("cpu")
VOCABULARY = {word: row for row, word in enumerate(["a", "b", "c", "d", "e"], start=1)}
SMALL = {"units": 8, "filters": 8, "word_vectors": "random", "lemmatise": False}
RECIPE = """
svm_spaces = ["rchar3", "bow1"]
[models.vote]
[models.gated.network]
word_vectors = "random"
lemmatise = false
word_gate = true
window = 10
units = 8
filters = 8
epochs = 4
learning_rate = 0.01
"""


def network_of(**settings):
    torch.manual_seed(0)
    return GatedNetwork(GatedSettings(**SMALL, **settings), 6, 5, 3).eval()


def test_the_forward_pass_is_the_papers_equations():
    network = network_of()
    p = {name: tensor.numpy() for name, tensor in network.state_dict().items()}

    def lstm(name, inputs):
        h = c = np.zeros(8)
        for x in inputs:
            z = p[f"{name}.weight_ih_l0"] @ x + p[f"{name}.weight_hh_l0"] @ h
            i, f, g, o = np.split(z + p[f"{name}.bias_ih_l0"] + p[f"{name}.bias_hh_l0"], 4)
            c = expit(f) * c + expit(i) * np.tanh(g)
            h = expit(o) * np.tanh(c)
        return h

    def bilstm(name, inputs):
        hf, hr = lstm(f"{name}.forwards", inputs), lstm(f"{name}.reverse", inputs[::-1])
        return p[f"{name}.Wf.weight"] @ hf + p[f"{name}.Wr.weight"] @ hr + p[f"{name}.Wf.bias"]

    def dense(name, x):
        return p[f"{name}.weight"] @ x + p[f"{name}.bias"]

    document = [["a", "b", "c", "zzz"], ["e"], ["d", "a"]]
    sentences = [p["embedding.weight"][[VOCABULARY.get(word, 0) for word in s]] for s in document]
    x_word = bilstm("sentence_lstm", [bilstm("word_lstm", sentence) for sentence in sentences])
    text, maxima = np.concatenate(sentences), []
    for i, width in enumerate((2, 3, 5)):
        w, b = p[f"convolutions.filters.{i}.weight"], p[f"convolutions.filters.{i}.bias"]
        responses = [np.einsum("fdw,wd->f", w, text[t : t + width]) + b for t in range(len(text) - width + 1)]
        maxima.append(np.maximum(responses, 0).max(axis=0))
    x_char = dense("convolutions.dense", np.concatenate(maxima))
    g = expit(dense("gate.v", x_word))
    expected = dense("softmax_layer", (1 - g) * x_word + g * x_char)

    np.testing.assert_allclose(network(make_batch([document], VOCABULARY, CPU))[0].detach(), expected, atol=1e-5)


@pytest.mark.parametrize("word_gate", [False, True])
@pytest.mark.parametrize("short", [[["a"]], [["b", "c", "x"], ["d"]]])
def test_padding_never_changes_a_result(word_gate, short):
    network, long = network_of(word_gate=word_gate), [["extraordinarily", *"abcde" * 6]] * 4
    alone, together = (network(make_batch(batch, VOCABULARY, CPU)) for batch in ([short], [long, short]))
    torch.testing.assert_close(alone[0], together[1])


def ordered_texts(count, seed):
    """The same words for both labels; only their order tells."""
    rng = np.random.default_rng(seed)
    texts = [" ".join(rng.permutation(["cat", "dog", "a", "b", "c", "d"])) for _ in range(count)]
    return Texts(texts, np.array([int(text.index("cat") < text.index("dog")) for text in texts]))


def test_it_learns_word_order_and_a_seed_repeats_it():
    settings, test = GatedSettings(**SMALL, epochs=6, learning_rate=0.01), ordered_texts(100, 2)
    fits = (
        fit_gated("text", ordered_texts(200, 0), ordered_texts(20, 1), np.log([0.5, 0.5]), settings, 7) for _ in "12"
    )
    first, second = (fit.score_each(test.texts) for fit in fits)
    assert (first.argmax(axis=1) == test.targets).mean() > 0.9
    np.testing.assert_array_equal(first, second)


def test_the_papers_preparation():
    prepared = prepare("Dogs were running!!! 😀😀 Why?! Children went,,, home", GatedSettings())
    assert prepared.sentences == [["dog", "be", "run", "!"], ["why", "?"], ["child", "go", ",", "home"]]
    assert not prepared.cut
    assert prepare("Go. " * 21, GatedSettings()).cut


def test_windows_cover_every_token():
    assert windows(list("abcdefg"), 4) == [list("abcd"), list("cdef"), list("defg")]
    assert windows(["a"], 4) == [["a"]]


@pytest.mark.parametrize("header", ["", "3 2\n"])
def test_word_vectors_come_from_glove_or_word2vec(tmp_path, header):
    (tmp_path / "vectors.txt").write_text(f"{header}the 5 6\r\n. . . 1 1\n\nCat 7 -8 \n")
    table = initial_vectors(["cat", "zorb", "the"], str(tmp_path / "vectors.txt"), np.random.default_rng(0))
    assert table[[1, 3]].tolist() == [[7, -8], [5, 6]]
    assert (np.abs(table[[0, 2]]) <= 1).all()


def test_bad_word_vectors_are_named_by_line(tmp_path):
    (tmp_path / "vectors.txt").write_text("the 5 6\ncat 7 x\n")
    with pytest.raises(FirstlangError, match="line 2: expected a word and 2 numbers"):
        initial_vectors(["cat"], str(tmp_path / "vectors.txt"), np.random.default_rng(0))


def test_minilms_vectors_put_like_words_together():
    need_encoder(pretrained.MINILM)
    _, king, queen, soup = initial_vectors(["king", "queen", "soup"], "minilm", np.random.default_rng(0))
    assert len(king) == 100
    assert king @ queen > 2 * abs(king @ soup)


@pytest.fixture(scope="module")
def gated_folder(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("gated"), people(24, ("text", "transcript"), habit=0.3), recipe=RECIPE)


def test_it_is_served_like_any_model(gated_folder, stranger):
    client = client_for(gated_folder)
    texts = [stranger["text"], "word", "😀😀", " ".join(f"Word{n}" for n in range(10_000))]
    items = client.post("/predict/essay/batch", json={"model": "gated", "items": [{"text": t} for t in texts]}).json()[
        "items"
    ]
    alone = client.post("/predict/essay", json={"text": texts[0], "model": "gated", "explain": True}).json()
    assert (alone["label"], alone["probabilities"]) == ("Polish", items[0]["probabilities"])
    assert alone["explanation"]
    assert all(sum(item["probabilities"].values()) == pytest.approx(1) for item in items)
    assert "text_cut" in [warning["code"] for warning in items[3]["warnings"]]
    assert client.post("/predict/speech", json={"transcript": texts[0], "model": "gated"}).json()["model"] == "gated"


def test_without_the_extra_the_answer_names_it(gated_folder, stranger, monkeypatch):
    monkeypatch.setattr(pretrained, "has_extra", lambda _: False)
    client = client_for(gated_folder)
    assert client.post("/predict/essay", json={"text": stranger["text"]}).json()["model"] == "vote"
    assert (
        ".[neural]" in client.post("/predict/essay", json={"text": stranger["text"], "model": "gated"}).json()["detail"]
    )


def test_inli2018_gives_the_papers_table(tmp_path):
    need_encoder(pretrained.MINILM)
    train, dev = write_csv(tmp_path / "train.csv", people(10)), write_csv(tmp_path / "dev.csv", people(2, seed=1))
    flags = ("--recipe", "inli2018", "--table", tmp_path / "t.csv", "--no-audit", "--device", "cpu")
    outcome = firstlang("evaluate", train, "--dev", dev, *flags)
    header, *rows = (tmp_path / "t.csv").read_text().splitlines()
    assert header == "Part,Track,Model,Language,Precision,Recall,F1,Documents"
    assert [row.split(",")[3] for row in rows] == ["German", "Polish", "Spanish", "Accuracy"]
    assert "Training accuracy" in outcome.out
    assert "15/15: training loss" in outcome.err
