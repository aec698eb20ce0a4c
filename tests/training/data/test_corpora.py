import json

import kaldi_native_io
import numpy as np
import pytest

from firstlang.models.errors import FirstlangError
from firstlang.training.data.loading import CorpusOptions, load_corpus
from firstlang.training.data.readers.paths import read_documents
from firstlang.training.data.readers.table import Columns
from firstlang.training.data.readers.vectors import parse_vector, read_vectors
from tests.conftest import ALL_INPUTS, firstlang
from tests.invented import people, write_csv, write_nli2017

VECTORS = {"007": [0.5, -1.25, 2.0], "u2": [10.0, 0.0, -3.5]}
SCRIPT = """<learner><head sortkey="{key}">
<candidate><personnel><language>Polish</language></personnel></candidate><text>
<answer1><question_number>1</question_number><coded_answer>
  <p>I am <NS type="S"><i>writting</i><c>writing</c></NS> about <NS type="MD"><c>the</c></NS> trip.</p>
  <p><NS type="W"><i>It <NS type="AGV"><i>were</i><c>was</c></NS></i><c>That was</c></NS> <NS type="X">fun</NS>.</p>
</coded_answer></answer1><answer2><coded_answer><p>Bye.</p></coded_answer></answer2></text></head></learner>"""


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    return root


def summary(root):
    return [(d.id, d.part, d.label, d.sample.text) for d in read_documents(root, Columns())]


def test_nli2017_finds_vectors_by_id_and_never_scores_the_blind_test(tmp_path):
    train, blind = people(10, ALL_INPUTS), [{**p, "l1": "GER"} for p in people(1, ALL_INPUTS, seed=1)]
    documents = load_corpus([write_nli2017(tmp_path, {"train": train, "test": blind})], CorpusOptions()).documents
    read = [[d.id, d.label, d.sample.text, d.sample.transcript, d.sample.ivector.tolist()] for d in documents]
    assert read == [list(person.values()) for person in train]


def test_missing_inputs_are_named_and_counted(tmp_path, warnings):
    write_nli2017(tmp_path, {"train": people(12, ALL_INPUTS)})
    (tmp_path / "data/speech_transcriptions/train/original/00004.txt").unlink()
    file = tmp_path / "data/features/ivectors/train/ivectors.json"
    file.write_text(json.dumps({id: v for id, v in json.loads(file.read_text()).items() if id > "00001"}))
    (tmp_path / "data/features/ivectors").rename(tmp_path / "data/ivectors")
    assert set(load_corpus([tmp_path], CorpusOptions()).labels) == {
        "essay",
        "transcript",
        "ivector",
        "speech",
        "fusion",
    }
    messages = "\n".join(warnings)
    assert "1 of 36 ids have no transcript; their other inputs are used: 00004" in messages
    assert "2 of 36 ids have no ivector; their other inputs are used: 00000, 00001" in messages
    assert firstlang("train", tmp_path, "--out", tmp_path / "b", "--recipe", "large").status == 0


def test_the_nli2017_submission_is_the_labels_file_with_predictions(tmp_path, paired_folder):
    test = people(1, ALL_INPUTS, seed=1, habit=0.3)
    write_nli2017(tmp_path, {"train": people(1, ALL_INPUTS), "test": [{**p, "l1": "GER"} for p in test]})
    assert firstlang("predict", tmp_path, "--bundle", paired_folder, "--format", "nli2017").out.splitlines() == [
        "test_taker_id,speech_prompt,essay_prompt,L1,prediction",
        *(f"{p['id']},P1,P2,GER,{p['l1']}" for p in test),
    ]


def test_toefl11(tmp_path):
    files = {
        "index.csv": "Filename,Prompt,Language,Score Level\n"
        "1.txt,P4,ZHO,medium\n2.txt,P1,ITA,low\n03.txt,P1,DEU,high\n",
        "index-training.csv": "1.txt,P4,ZHO,medium\n",
        "index-dev.csv": "2.txt,P1,ITA,low\n",
        "index-test.csv": "03.txt,P1,high\n",
        **{f"responses/original/{name}.txt": f"Essay {name}." for name in ("1", "2", "03")},
    }
    write(tmp_path / "data" / "text", files)
    assert summary(tmp_path) == [
        ("1", "train", "CHI", "Essay 1."),
        ("2", "dev", "ITA", "Essay 2."),
        ("03", "test", "GER", "Essay 03."),
    ]


def test_fce_keeps_the_writers_own_words(tmp_path):
    names = ("dataset/0100_2000_6/doc1.xml", "dataset/0100_2001_6/doc2.xml", "outliers/x/doc3.xml", "prompts/p.xml")
    write(tmp_path, {name: SCRIPT.format(key=f"K{i}") for i, name in enumerate(names)})
    text = "I am writting about trip.\nIt were fun.\n\nBye."
    assert summary(tmp_path) == [
        ("0100_2000_6/doc1", "train", "Polish", text),
        ("0100_2001_6/doc2", "test", "Polish", text),
    ]
    assert read_documents(tmp_path, Columns())[1].author == "K1"


def test_inli_and_its_run_file(tmp_path, essay_folder, stranger):
    write(
        tmp_path,
        {
            "train/MA/a.xml": "<doc><c>One &amp; two</c>\n<c>Three</c></doc>",
            "test/9f.xml": f"<d>{stranger['text']}</d>",
        },
    )
    assert summary(tmp_path / "train") == [("a", "train", "MA", "One & two\nThree")]
    firstlang("predict", tmp_path / "test", "--bundle", essay_folder, "--format", "inli", "--out", tmp_path / "run")
    assert (tmp_path / "run").read_text() == "9f.xml\tPolish\n"


@pytest.mark.parametrize(
    ("writer", "mode"), [("FloatVectorWriter", "ark"), ("DoubleVectorWriter", "ark"), ("FloatVectorWriter", "ark,t")]
)
def test_kaldi_archives(tmp_path, writer, mode):
    with getattr(kaldi_native_io, writer)(f"{mode}:{tmp_path}/v.ark") as archive:
        for id, numbers in VECTORS.items():
            archive.write(id, np.array(numbers, "f4" if writer.startswith("Float") else "f8"))
    assert {id: v.tolist() for id, v in read_vectors(tmp_path / "v.ark").items()} == VECTORS
    (tmp_path / "v.ark").write_bytes((tmp_path / "v.ark").read_bytes()[:-5])
    with pytest.raises(FirstlangError, match=r"ends inside|record 2"):
        read_vectors(tmp_path / "v.ark")


def test_a_folder_of_npy_files_joins_a_table_by_id(tmp_path):
    rows = people(10, ["ivector"])
    for row in rows:
        np.save(tmp_path / f"{row['id']}.npy", row["ivector"])
    table = write_csv(tmp_path / "labels.csv", [{"id": row["id"], "l1": row["l1"]} for row in reversed(rows)])
    corpus = load_corpus([table], CorpusOptions(ivectors=tmp_path, extractor="lab"))
    assert (corpus.extractor, corpus.documents[-1].sample.ivector.tolist()) == ("lab", rows[0]["ivector"])
    np.save(tmp_path / "bad.npy", np.array([{}]), allow_pickle=True)
    with pytest.raises(FirstlangError, match="pickles are never read"):
        read_vectors(tmp_path)


@pytest.mark.parametrize(
    "cell", ["[0.5, -1, 2.25]", "0.5,-1,2.25", " [ 0.5 -1\n 2.25 ]", "0,5; -1; 2,25", "0,5 -1 2,25"]
)
def test_a_vector_in_a_cell(cell):
    assert parse_vector(cell).tolist() == [0.5, -1, 2.25]
