import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from firstlang.models import pretrained
from firstlang.models.errors import UnavailableError

NAME = "FacebookAI/roberta-base"
transformers = pytest.importorskip("transformers")


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """A tiny RoBERTa in FIRSTLANG_ENCODER_DIR. Like the real one, it has no pooler."""
    folder, pieces = tmp_path / "roberta-base", ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *"abcdefg"]
    sizes = {"hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 4}
    config = transformers.RobertaConfig(vocab_size=len(pieces), **sizes)
    transformers.RobertaModel(config, add_pooling_layer=False).save_pretrained(folder)
    transformers.RobertaTokenizer(vocab={p: i for i, p in enumerate(pieces)}, merges=[]).save_pretrained(folder)
    monkeypatch.setenv("FIRSTLANG_ENCODER_DIR", str(tmp_path))
    return folder


def refused(loader):
    with pytest.raises(UnavailableError, match=f"incomplete in FIRSTLANG_ENCODER_DIR.*hf download {NAME}"):
        pretrained.load(loader, NAME)


def test_a_whole_copy_loads(copy):
    assert pretrained.load("AutoTokenizer", NAME)("bag")["input_ids"] == [0, 6, 5, 11, 2]
    assert pretrained.load("AutoModel", NAME).config.hidden_size == 4


@pytest.mark.parametrize(
    ("file", "loader"),
    [("model.safetensors", "AutoModel"), ("config.json", "AutoModel"), ("tokenizer.json", "AutoTokenizer")],
)
def test_a_half_copied_or_missing_file_is_refused_with_the_cure(copy, file, loader):
    content = (copy / file).read_bytes()
    (copy / file).write_bytes(content[: len(content) // 2])
    refused(loader)
    (copy / file).unlink()
    refused(loader)


def test_weights_that_lack_a_layer_are_refused(copy):
    transformers.AutoConfig.from_pretrained(copy, num_hidden_layers=2).save_pretrained(copy)
    refused("AutoModel")


def test_a_hub_that_is_down_is_asked_once_and_again_later(tmp_path, monkeypatch):
    asked = []

    class Down(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(503)

    def failing_load():
        with pytest.raises(UnavailableError, match=r"huggingface\.co.*hf download"):
            pretrained.load("AutoModel", NAME, cache_dir=tmp_path)
        return len(asked)

    with HTTPServer(("127.0.0.1", 0), Down) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr("huggingface_hub.hf_hub_url", lambda *_, **__: f"http://127.0.0.1:{hub.server_port}/")
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        monkeypatch.setattr(pretrained, "_next_try", {})
        assert [failing_load(), failing_load()] == [1, 1]
        pretrained._next_try[NAME] -= pretrained.HUB_PAUSE_SECONDS
        assert failing_load() == 2
        hub.shutdown()
