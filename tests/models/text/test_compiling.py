import importlib
import sys

HEAD = "from firstlang.models.text.compiling import compiled\n"
SOURCES = {
    "__init__": "",
    "constants": "STEP = 1\n",
    "callee": HEAD + "from loops.constants import STEP\n@compiled\ndef step(x):\n    return x + STEP\n",
    "caller": HEAD + "from loops.callee import step\n@compiled\ndef twice(x):\n    return step(step(x))\n",
}


def test_a_cached_loop_is_compiled_afresh_when_anything_that_it_imports_changes(tmp_path, monkeypatch):
    (tmp_path / "loops").mkdir()
    for name, source in SOURCES.items():
        (tmp_path / "loops" / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def as_a_new_process():
        with monkeypatch.context() as patch:
            patch.delitem(sys.modules, "firstlang.models.text.compiling", raising=False)
            twice = importlib.import_module("loops.caller").twice
            result = twice(0), bool(twice.stats.cache_hits)
        for name in [name for name in sys.modules if name.split(".")[0] == "loops"]:
            del sys.modules[name]
        return result

    assert [as_a_new_process(), as_a_new_process()] == [(2, False), (2, True)]
    (tmp_path / "loops" / "constants.py").write_text("STEP = 5\n")
    assert as_a_new_process() == (10, False)
