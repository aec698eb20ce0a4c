"""Every row of a table gives one document, and a bad row costs no other."""

import csv
import gzip
import io
import json
import os
import threading
import zipfile
from unittest import mock

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstlang.models.errors import FirstlangError
from firstlang.training.data.inputs import Inputs
from firstlang.training.data.loading import CorpusOptions, load_corpus
from firstlang.training.data.readers import files, json_rows, workbooks
from firstlang.training.data.readers.columns import Columns
from firstlang.training.data.readers.memory import InMemory
from tests.invented import as_csv, people, write_csv

ROWS = people(10)
PROSE = st.text("ab \"',;é{}[]\\", max_size=12).map(lambda text: f"{text}x")


def read(path, content=None, **columns):
    """(id, text), or (id, None) for a row with a problem."""
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    inputs = Inputs([path], CorpusOptions(Columns(**columns)))
    found = [(d.id, None if d.problem else d.sample.text) for d in inputs]
    assert len(found) == len(inputs)
    return found


def corpus(path, **columns):
    return [(d.label, d.sample.text) for d in load_corpus([path], CorpusOptions(Columns(**columns))).documents]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("rows")


@given(st.lists(PROSE, min_size=1))
def test_an_unquoted_tsv_gives_one_document_a_line(folder, texts):
    lines = "".join(f"{number}\t{text}\n" for number, text in enumerate(texts))
    assert read(folder / "a.tsv", f"id\ttext\n{lines}") == [(str(n), text.lstrip()) for n, text in enumerate(texts)]


def test_a_quote_in_a_tsv_swallows_no_line(tmp_path):
    texts = ['"Come in, he said.', "We sat down.", 'And that was all."', '"Emma" is my book.']
    content = "id\ttext\n" + "".join(f"s{number}\t{text}\n" for number, text in enumerate(texts))
    assert [text for _, text in read(tmp_path / "a.tsv", content)] == texts


def test_a_quoted_tsv_keeps_its_line_breaks_and_tabs(tmp_path):
    rows = [{"id": "a", "text": 'My day\n\tI said "no".\n\tThen I left.'}, {"id": "b", "text": "One\ttwo"}]
    assert read(tmp_path / "a.tsv", as_csv(rows, "\t")) == [tuple(row.values()) for row in rows]


@given(st.lists(st.tuples(PROSE, st.sampled_from(["good", "empty", "extra", "quote"])), min_size=1))
def test_rows_read_and_rows_reported_are_the_rows_given_in_csv(folder, rows):
    def line(number, text, kind):
        quoted = '"' + text.replace('"', '""') + '\n."'
        return f"{number}," + {"good": quoted, "empty": "", "extra": f"{quoted},more", "quote": '"So" I left'}[kind]

    content = "id,text\n" + "\n".join(line(number, *row) for number, row in enumerate(rows))
    wanted = [(str(number), f"{text}\n." if kind == "good" else None) for number, (text, kind) in enumerate(rows)]
    assert read(folder / "a.csv", content) == wanted


@given(st.lists(st.tuples(PROSE, st.integers(0, 30))), st.integers(1, 40))
def test_rows_read_and_rows_reported_are_the_rows_given_in_json_lines(folder, rows, chunk):
    rows = [("First", 0), *rows]
    lines = [json.dumps({"id": "a", "text": text}) for text, _ in rows]
    lines = [line[:cut] if 1 < cut < len(line) else line for line, (_, cut) in zip(lines, rows, strict=True)]
    with mock.patch.object(json_rows, "CHUNK", chunk):
        texts = [text for _, text in read(folder / "a.jsonl", "\n".join(lines))]
    whole = {json.dumps({"id": "a", "text": text}): text for text, _ in rows}
    assert texts == [whole.get(line) for line in lines]


@given(st.lists(PROSE, min_size=1), st.sampled_from([None, 2]), st.integers(1, 40))
def test_a_json_array_streams_in_any_pieces(folder, texts, indent, chunk):
    with mock.patch.object(json_rows, "CHUNK", chunk):
        found = read(folder / "a.json", json.dumps([{"text": text} for text in texts], indent=indent))
    assert [text for _, text in found] == texts


@given(st.lists(PROSE | st.just(""), min_size=1), st.sampled_from(["a.train", "a.txt"]))
def test_fasttext_gives_one_document_a_line(folder, texts, name):
    found = read(folder / name, "".join(f"__label__pl {text}\n" for text in texts))
    assert [text for _, text in found] == [text.strip() or None for text in texts]


@given(
    st.sampled_from(["a.csv", "a.tsv", "a.json", "a.jsonl", "a.csv.gz", "a.zip", "a.xlsx", "a.parquet", "a.xml"]),
    st.lists(
        st.sampled_from(
            [
                b"text",
                b"audio",
                b"ivector",
                b'{"text":',
                b"<p>",
                b"a.pdf",
                *(bytes([c]) for c in b'",\t\n\r[]{}1\0\xff'),
            ]
        )
    ),
)
def test_any_bytes_are_read_or_refused_by_name(folder, name, pieces):
    try:
        outcome = name * bool(read(folder / name, b"".join(pieces)))
    except FirstlangError as error:
        outcome = str(error)
    assert name in outcome


def test_an_unclosed_quote_costs_one_row(tmp_path):
    found = read(tmp_path / "a.csv", 'id,text\na,"We went\nb,Home.\nc,"Late, again."\nd,"It was cu')
    assert found == [("a", None), ("b", "Home."), ("c", "Late, again."), ("d", None)]


def test_a_last_row_that_lacks_cells_gets_a_warning(tmp_path, warnings):
    assert read(tmp_path / "a.csv", "id,text,level\na,Home.,B1\nb,It was cu") == [("a", "Home."), ("b", "It was cu")]
    assert warnings[0].endswith("the file may be cut short in row 3")


def test_json_values_that_are_no_text(tmp_path):
    content = '{"id":"a","text":NaN}\n{"id":"b","text":["x"]}\n7\n{"id":"c","essay":"no","text":"Yes."}'
    assert read(tmp_path / "a.jsonl", content) == [("a", None), ("b", None), ("a.jsonl:3", None), ("c", "Yes.")]


def test_a_cut_archive_gives_the_rows_before_the_cut(tmp_path):
    rows = [{"id": number, "text": os.urandom(200).hex()} for number in range(400)]
    *found, last = read(tmp_path / "a.csv.gz", gzip.compress(as_csv(rows).encode())[:-20_000])
    assert (len(found) > 200, found, last[1]) == (True, [(str(r["id"]), r["text"]) for r in rows[: len(found)]], None)


@pytest.mark.parametrize(("name", "start"), [("a.csv.gz", b"text\n"), ("a.json.gz", b'{"text": "')])
def test_an_expanding_archive_streams_or_meets_a_limit(tmp_path, monkeypatch, name, start):
    monkeypatch.setattr(files, "MAX_HELD", 50_000)
    with pytest.raises(FirstlangError, match="past the limit of 50,000 bytes"):
        read(tmp_path / name, gzip.compress(start + b"a" * 60_000))
    assert len(read(tmp_path / "b.csv.gz", gzip.compress(b"text\n" + (b"a" * 999 + b"\n") * 200))) == 200


def test_a_pipe_is_a_table(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=["id,text\na,Hello.\n"]).start()
    assert read(tmp_path / "pipe") == [("a", "Hello.")]


def test_a_spreadsheets_unicode_text_is_a_table(tmp_path):
    assert read(tmp_path / "a.txt", "ID\tEssay\r\n1\tOne.\r\n".encode("utf-16")) == [("1", "One.")]


def test_parquet_and_fasttext_are_the_clean_corpus(tmp_path):
    pd.DataFrame(ROWS).to_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.txt").write_text("".join(f"__label__{row['l1']} {row['text']}\n" for row in ROWS))
    assert corpus(tmp_path / "a.parquet") == corpus(tmp_path / "a.txt") == [(r["l1"], r["text"]) for r in ROWS]


def test_parquet_keeps_vectors_gaps_and_whole_numbers(tmp_path):
    pd.DataFrame({"id": [7, None], "text": [None, "Hi."], "ivector": [[0.5, 2], None]}).to_parquet(
        tmp_path / "a.parquet"
    )
    first, second = Inputs([tmp_path / "a.parquet"], CorpusOptions())
    assert (first.id, first.sample.ivector.tolist(), second.id, second.inputs) == (
        "7",
        [0.5, 2],
        "a.parquet:2",
        ("text",),
    )


@pytest.mark.parametrize(
    "more", [[["When", "Your language?", "Write."], ['{"ImportId":"a"}'] * 3], [["Start Date", "Language?", "Write."]]]
)
def test_a_surveys_further_headers_are_no_documents(tmp_path, said, more):
    with (tmp_path / "a.csv").open("w") as file:
        csv.writer(file).writerows([["StartDate", "Q7", "Q8"], *more, *(["", r["l1"], r["text"]] for r in ROWS)])
    assert corpus(tmp_path / "a.csv", text="Q8", label="Q7") == [(r["l1"], r["text"]) for r in ROWS]
    assert f"left out {len(more)} (further header rows): row 2" in said[1]


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.jsonl.gz"])
def test_a_git_lfs_pointer_is_named(tmp_path, name):
    with pytest.raises(FirstlangError, match=r"Git LFS pointer.*git lfs pull"):
        read(tmp_path / name, "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n")


def workbook(*replacements, coloured="A1"):
    book, data, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in ([None, "id", "text"], [None, 7, "One."], [None, 8, "#N/A"]):
        book.active.append(row)
    book.active["B2"].number_format = "00000"
    book.active[coloured].fill = openpyxl.styles.PatternFill("solid", fgColor="FF0000")
    book.create_sheet("3B").append(["id", "text"])
    book.save(data)
    with zipfile.ZipFile(data) as source, zipfile.ZipFile(changed, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            for old, new in replacements:
                content = content.replace(old, new)
            target.writestr(name, content)
    return changed.getvalue()


STRICT = (
    (b"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main"),
    (
        b"schemas.openxmlformats.org/officeDocument/2006/relationships",
        b"purl.oclc.org/ooxml/officeDocument/relationships",
    ),
)
WORKBOOKS = {
    "last-row": workbook(coloured="J1048576"),
    "last-column": workbook(coloured="XFD1000"),
    "empty-fill": workbook((b"</fills>", b"<fill/></fills>")),
    "strict": workbook(*STRICT),
}


@pytest.mark.parametrize("name", WORKBOOKS)
def test_workbooks_as_other_programs_save_them(tmp_path, warnings, name):
    assert read(tmp_path / "a.xlsx", WORKBOOKS[name]) == [("00007", "One."), ("8", None)]
    assert warnings[0].endswith("(sheets like the one read; save each as a file): 3B")


def test_an_expanding_workbook_meets_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED", 1000)
    monkeypatch.setattr(workbooks, "MAX_EXPANSION", 0)
    with pytest.raises(FirstlangError, match="past the limit of 1,000 bytes"):
        read(tmp_path / "a.xlsx", workbook())


def test_a_spreadsheets_error_is_no_label(tmp_path, warnings):
    assert len(corpus(write_csv(tmp_path / "a.csv", [*ROWS, {"id": "x", "l1": "#N/A", "text": "Hi."}]))) == len(ROWS)
    assert "skipped 1 with no label" in warnings[0]


@pytest.mark.parametrize("header", ["text", "Handed in"])
def test_a_column_may_name_documents(tmp_path, header):
    (tmp_path / "my essay.txt").write_text("We went.")
    (tmp_path / "cut.docx").write_bytes(b"PK")
    content = f"id,{header}\na,my essay.txt\nb,cut.docx\nc,absent.odt\nd,I typed it here."
    assert read(tmp_path / "a.csv", content) == [("a", "We went."), ("b", None), ("c", None), ("d", "I typed it here.")]


def test_a_text_that_names_a_file_stays_a_text(tmp_path):
    assert read(tmp_path / "a.csv", "id,text\na,I sent you essay.docx") == [("a", "I sent you essay.docx")]
    name = str(tmp_path / "b.txt")
    (tmp_path / "b.txt").write_text("Private.")
    assert read(InMemory.of([{"essay": name}])) == [("0", name)]
    assert read(InMemory.of([{"file": name}])) == [("0", "Private.")]


def test_a_column_of_recordings_is_found_or_pointed_to(tmp_path, warnings):
    (tmp_path / "1.mp3").touch()
    for columns in (Columns(), Columns(audio="Clip"), Columns(text="Clip")):
        (document,) = Inputs([write_csv(tmp_path / "a.csv", [{"Clip": "1.mp3"}])], CorpusOptions(columns))
        assert (document.audio, document.sample.text) == (tmp_path / "1.mp3", None)
    assert not warnings
    assert read(tmp_path / "b.csv", "id,text,clip\na,Hi.,1.mp3") == [("a", "Hi.")]
    assert 'pass `audio_column="clip"`' in warnings[0]


def test_flags_name_the_id_the_prompt_and_the_level(tmp_path):
    path = write_csv(tmp_path / "a.csv", [{"No": "07", "Task": "Sea", "CEFR": "B1", "text": "Hi."}])
    (document,) = Inputs([path], CorpusOptions(Columns(id="no", prompt="task", level="cefr")))
    assert (document.id, document.columns["prompt"], document.columns["level"]) == ("07", "Sea", "B1")
