import numpy as np

from firstlang.models.bundle.storage import load_bundle
from firstlang.training.members.kinds import KINDS
from tests.conftest import client_for, trained
from tests.invented import people
from tests.training.members.toy import ToyLearner


def test_a_new_kind_trains_stacks_saves_loads_and_serves(tmp_path, monkeypatch):
    monkeypatch.setitem(KINDS, "toy", lambda track, recipe: [ToyLearner()])  # the one line

    rng = np.random.default_rng(0)

    def words(length):  # no two texts share one, so only their length tells
        return " ".join("".join(rng.choice(list("abcdefghijklmnop"), length)) for _ in range(20)) + " and so on"

    rows = [{"l1": label, "text": words(length)} for label, length in (("Short", 6), ("Long", 9)) * 12]
    folder = trained(
        tmp_path, rows, recipe='spaces = ["bow1"]\n[models.toy]\n[models.stack]\nmembers = ["joined", "toy"]'
    )
    assert "text:toy" in load_bundle(folder).tracks["essay"].models["stack"].members
    client = client_for(folder)
    for model in ("toy", "stack"):
        answers = [client.post("/predict/essay", json={"text": words(n), "model": model}).json() for n in (6, 9)]
        assert [answer["label"] for answer in answers] == ["Short", "Long"]


def test_the_gated_network_can_be_stacked(tmp_path, stranger):
    recipe = """
        spaces = ["shape1"]
        folds = 2
        [models.stack]
        members = ["joined", "gated"]
        [models.gated.network]
        word_vectors = "random"
        lemmatise = false
        window = 10
        units = 8
        epochs = 3
        learning_rate = 0.02
    """
    folder = trained(tmp_path, people(16, habit=0.4), recipe=recipe)
    assert "text:gated:network" in load_bundle(folder).tracks["essay"].models["stack"].members
    answer = client_for(folder).post("/predict/essay", json={"text": stranger["text"], "model": "stack"}).json()
    assert answer["label"] == "Polish"
