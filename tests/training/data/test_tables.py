import bz2
import csv
import gzip
import io
import json
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstlang.models.errors import FirstlangError
from firstlang.training.data.loading import CorpusOptions, load_corpus
from firstlang.training.data.readers.table import Columns, read_table
from tests.conftest import firstlang
from tests.invented import as_csv, people, write_csv

ROWS = people(10)
ROWS[0]["text"] += '\nHe said "café; naïve",\tthen left.'
CLEAN = as_csv(ROWS)
JSON_LINES = "\n".join(map(json.dumps, ROWS))


def xlsx():
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on the class"])
    sheet = book.create_sheet()
    for row in (["Essays"], [], ["ID", "L1", "Essay"], *([int(r["id"]), r["l1"], r["text"]] for r in ROWS)):
        sheet.append(row)
    for cell in sheet["A"]:
        cell.number_format = "00000"
    book.save(data)
    return data.getvalue()


def zipped():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("__MACOSX/._a.csv", "")
        archive.writestr("a.csv", CLEAN)
    return data.getvalue()


FORMS = {
    "semicolons.csv": as_csv(ROWS, ";").encode(),
    "tabs.tsv": as_csv(ROWS, "\t").encode(),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "windows.csv": as_csv(ROWS, lineterminator="\r\n").encode("windows-1252"),
    "unicode.txt": as_csv(ROWS, "\t").encode("utf-16"),
    "quoted.CSV": as_csv(ROWS, quoting=csv.QUOTE_ALL).encode(),
    "title.csv": f'Class 3, "spring\nText\n\n{CLEAN}'.encode(),
    "hint.csv": f"sep=;\n{as_csv(ROWS, ';')}".encode(),
    "empty-rows.csv": f"\n{CLEAN}\n,,\n\n".encode(),
    "headers.csv": CLEAN.replace("id,l1,text", "ID, Native Language ,ESSAY").encode(),
    "labels.csv": CLEAN.replace("Polish,", "polish ,", 3).encode(),
    "typed-labels.csv": CLEAN.replace("Polish,", "Polish.,", 2).replace("German,", "Ｇerman\u200b,", 1).encode(),
    "joined.csv": (as_csv(ROWS[:9]) + as_csv(ROWS[9:])).encode(),
    "lines.jsonl": JSON_LINES.encode(),
    "array.json": json.dumps(ROWS, indent=1).encode(),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "packed.jsonl.bz2": bz2.compress(JSON_LINES.encode()),
    "packed.zip": zipped(),
    "sheet.xlsx": xlsx(),
}


def loaded(path, **options):
    return [
        {"id": d.id, "l1": d.label, "text": d.sample.text}
        for d in load_corpus([path], CorpusOptions(**options)).documents
    ]


@pytest.mark.parametrize("name", FORMS)
def test_a_table_as_people_save_it_is_the_clean_one(tmp_path, name):
    (tmp_path / name).write_bytes(FORMS[name])
    assert loaded(tmp_path / name) == ROWS


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1).filter(str.strip),
    st.sampled_from(",;\t"),
)
def test_any_cell_survives(tmp_path_factory, text, delimiter):
    path = tmp_path_factory.getbasetemp() / "cell.csv"
    path.write_bytes(as_csv([{"l1": "NA", "text": text}], delimiter, quoting=csv.QUOTE_ALL).encode())
    assert [(d.label, d.sample.text) for d in read_table(path, Columns())] == [("NA", text)]


def test_a_folder_for_each_label(tmp_path):
    for row in ROWS:
        (tmp_path / row["l1"]).mkdir(exist_ok=True)
        (tmp_path / row["l1"] / f"{row['id']}.TXT").write_bytes(row["text"].encode("windows-1252"))
    (tmp_path / "Polish" / "._junk.txt").write_bytes(b"\0\5")
    assert sorted((r["l1"], r["text"]) for r in loaded(tmp_path)) == sorted((r["l1"], r["text"]) for r in ROWS)


def test_labels_and_ids_that_look_like_nothing_or_numbers_are_kept(tmp_path):
    names = {"German": "NA", "Polish": "None", "Spanish": "no"}
    rows = [{**row, "l1": names[row["l1"]]} for row in ROWS]
    assert loaded(write_csv(tmp_path / "a.csv", rows)) == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('l1,text\nA,"fine\nstill"\nB,"open\nC,lost\n', "line 4: a quote"),
        ('l1,text\nA,"open\nB,"next, one"\n', "line 2: a quote"),
        ("l1,text\nA,one, two\n", "row 2: has 3 cells under 2 headers"),
        ("tongue,text\nA,b\n", "no label column; its headers are tongue, text. Name it with `label_column`"),
        ("l1,body\nA,b\n", "no text column; its headers are l1, body"),
        ("l1,text,Text\nA,b,c\n", 'two columns named "text"'),
        ("", "is empty"),
        ("id,l1,text\n7,A,b\n7,A,c\n", 'row 3: the id "7" is also that of row 2.*`author_column="id"`'),
        (
            f"l1,text\nA,b\nA,{'x' * 140_000}\n",
            r"a\.csv, row 3: the text has 140,000 characters and the limit is 100,000",
        ),
        ('l1,ivector\nA,"1,2"\nA,"1,2"\nA,"1,2,3"\n', "row 4.*has 3 numbers and must have 2"),
        ("l1,ivector\nA,1 nan\n", r"row 2.*ivector\[1\]"),
    ],
    ids=range(11),
)
def test_a_bad_table_names_its_fault(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(FirstlangError, match=message):
        loaded(tmp_path / "a.csv")


def test_a_long_cell_is_read_when_the_limit_allows(tmp_path, monkeypatch):
    monkeypatch.setenv("FIRSTLANG_MAX_CHARACTERS", "140000")
    rows = [{**ROWS[0], "text": "x" * 140_000}, *ROWS[1:]]
    assert loaded(write_csv(tmp_path / "a.csv", rows)) == rows


def test_flags_name_the_columns(tmp_path):
    rows = [{"id": f"w{i % 15}", "tongue": r["l1"], "body": r["text"], "text": "decoy"} for i, r in enumerate(ROWS)]
    documents = load_corpus(
        [write_csv(tmp_path / "a.csv", rows)], CorpusOptions(Columns("Body", "tongue", "id"))
    ).documents
    assert (documents[15].author, documents[15].label, documents[15].sample.text) == ("w0", "German", ROWS[15]["text"])


def test_rows_without_text_or_label_are_counted(tmp_path, warnings):
    (tmp_path / "a.csv").write_text(CLEAN + "a,Polish, \nb,,Some text\nc,,More text\n")
    assert loaded(tmp_path / "a.csv") == ROWS
    messages = "\n".join(warnings)
    assert "skipped 1 with no text or other input" in messages
    assert f"skipped 2 with no label: {tmp_path}/a.csv, row 33, row 34" in messages


def test_a_rare_label_is_said_before_any_work(tmp_path):
    path = write_csv(
        tmp_path / "a.csv", people(10, labels=("German", "Polish")) + people(2, labels=("Turkish",), seed=1)
    )
    outcome = firstlang("train", path, "--out", tmp_path / "b")
    assert '"Turkish" has 2 documents' in outcome.err
    assert "--other-below 10" in outcome.err
    assert not (tmp_path / "b").exists()
    assert firstlang("train", path, "--out", tmp_path / "b", "--other-below", 10).status == 0


def test_other_below_counts_authors(tmp_path):
    rows = [{**row, "author": row["id"] if row["l1"] != "Polish" else f"p{i % 4}"} for i, row in enumerate(ROWS)]
    corpus = load_corpus([write_csv(tmp_path / "a.csv", rows)], CorpusOptions(other_below=5))
    assert corpus.labels == {"essay": ("German", "Spanish", "Other")}


@pytest.mark.parametrize(
    ("name", "mapping"),
    [
        ("map.csv", '3,\n"English,Spanish",Spanish\n'),
        ("map.csv", "from;to\r\n3\r\nenglish,spanish; spanish\r\n"),
        ("map.json", '{"3": "", "English,Spanish": "Spanish"}'),
    ],
)
def test_odd_labels_are_visible_and_a_map_mends_them(tmp_path, name, mapping):
    odd = [{"id": "a", "l1": "3", "text": "One."}, {"id": "b", "l1": "English,Spanish", "text": "Two."}]
    path = write_csv(tmp_path / "a.csv", ROWS + odd)
    assert "3 1, English,Spanish 1" in firstlang("evaluate", path).err
    (tmp_path / name).write_text(mapping)
    assert loaded(path, label_map=tmp_path / name) == [*ROWS, {**odd[1], "l1": "Spanish"}]
