from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstlang.models.errors import FirstlangError
from firstlang.training.data.inputs import Inputs
from firstlang.training.data.loading import CorpusOptions, load_corpus
from firstlang.training.data.readers import markup
from firstlang.training.data.readers.columns import Columns
from tests.invented import people

ROWS = people(12)


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, encoding="utf-8")
    return root


def laid_out(root, place, **columns):
    write(root, {f"{place(number // 3, row['l1'])}/{number}.txt": row["text"] for number, row in enumerate(ROWS)})
    return load_corpus([root], CorpusOptions(Columns(**columns))).documents


@pytest.mark.parametrize("pattern", ["{part}/{label}", "{label}/{part}", "unzipped/{part}/{label}"])
def test_split_folders_are_parts(tmp_path, pattern):
    documents = laid_out(
        tmp_path, lambda n, label: pattern.format(label=label, part=["Train", "valid", "test"][max(n - 9, 0)])
    )
    assert {(d.part, d.label, d.author) for d in documents} == {
        (part, row["l1"], None) for part in ("train", "dev", "test") for row in ROWS
    }


def test_a_folder_under_the_label_is_the_writer(tmp_path, said):
    documents = laid_out(tmp_path, lambda n, label: f"{label}/{label[0]}{n % 4}")
    assert len({d.author for d in documents}) == 12
    assert said[0].startswith(f"{tmp_path}: read 36 files by 12 people; labels from the folders' names; writers from")


def test_folders_that_may_be_topics_get_a_warning(tmp_path, warnings):
    assert {d.author for d in laid_out(tmp_path / "two", lambda n, label: f"{label}/task{n % 2}")} == {None}
    assert "can't be the writers" in warnings[1]
    assert 'if they are topics or levels, pass `author_column="file"`' in warnings[0]
    assert len({d.author for d in laid_out(tmp_path / "four", lambda n, x: f"{x}/task{n % 4}", author="file")}) == 36
    assert len(warnings) == 2


def test_all_that_a_folder_holds_is_read_or_named(tmp_path, said):
    names = "a.3gp b.amr c.txt c.md device.xml marks.xlsx photo.jpg old.doc .DS_Store ~$c.docx"
    write(tmp_path / "in", dict.fromkeys(names.split(), "Hello."))
    (tmp_path / "in" / "more").symlink_to(write(tmp_path / "elsewhere", {"d.txt": "Hello."}))
    (tmp_path / "in" / "loop").symlink_to(tmp_path / "in")
    assert [d.id for d in Inputs([tmp_path / "in"], CorpusOptions())] == ["a", "b", "c.md", "c", "more/d"]
    left_out = [name for message in said[1:] for name in message.rpartition("): ")[2].split(", ")]
    assert sorted(left_out) == sorted([*names.split()[4:], "loop"])


def test_training_skips_a_damaged_document_and_says_why(tmp_path, warnings):
    write(tmp_path, {"Polish/cut.docx": "PK"})
    assert len(laid_out(tmp_path, lambda n, label: label)) == len(ROWS)
    assert "cut.docx (the file is damaged" in warnings[0]


def test_a_column_flag_on_a_folder_gets_a_warning(tmp_path, warnings):
    laid_out(tmp_path, lambda n, label: label, text="essay")
    assert "is not a table, so `text_column` has no effect" in warnings[0]


def test_a_folder_of_tables_says_so(tmp_path):
    with pytest.raises(FirstlangError, match=r"it holds 1 \(tables.*name the file"):
        Inputs([write(tmp_path, {"a.csv": ""})], CorpusOptions())


def test_tei_gives_the_body_as_it_was_written(tmp_path):
    tei = """<TEI xmlns="http://www.tei-c.org/ns/1.0">
      <teiHeader><fileDesc><titleStmt><author>W1</author></titleStmt></fileDesc><language>Polish</language></teiHeader>
      <text><front>Write a letter.</front><body><head>My day</head>
        <p>She <choice>
            <sic>buyed</sic> <corr>bought</corr>
          </choice> a <hi>b</hi>ook<note>Tense!</note> <del>on</del><add>in</add>
          <add resp="#t">the </add><del hand="#teacher">shop</del>.</p>
        <p><s><w>It</w><w>rains</w><pc>.</pc></s></p>
      </body></text></TEI>"""
    (document,) = Inputs([write(tmp_path, {"a.xml": tei})], CorpusOptions())
    assert (document.sample.text, document.author) == ("My day\nShe buyed a book in shop.\nIt rains.", "w1")


@given(st.lists(st.tuples(st.text("ab<&é", min_size=1), st.sampled_from(range(4))), min_size=1))
def test_no_correction_reaches_the_text(words):
    forms = ("{}", "<hi>{}</hi>", "<choice><orig>{}</orig><reg>X</reg></choice>", "<NS><i>{}</i><c>X</c></NS>")
    paragraph = " ".join(forms[form].format(escape(word)) for word, form in words)
    root = markup.parse(f"<TEI><teiHeader>X</teiHeader><text><body><p>{paragraph}</p></body></text></TEI>")
    assert markup.as_written(root) == " ".join(word for word, _ in words)


def test_broken_xml_costs_one_document(tmp_path):
    write(tmp_path, {"a.xml": "<d>One.</d>", "b.xml": "<d>Tw", "c.xml": "<d>" * 999 + "</d>" * 999})
    assert [d.sample.text or d.problem.problem[:9] for d in Inputs([tmp_path], CorpusOptions())] == [
        "One.",
        "is not we",
        "is nested",
    ]


def test_the_fce_test_part_is_one_exam(tmp_path):
    script = "<learner><coded_answer><p>Hello.</p></coded_answer></learner>"
    write(tmp_path, {f"dataset/{exam}/doc1.xml": script for exam in ("0100_2001_12", "0100_2001_6")})
    assert [d.id for d in Inputs([tmp_path], CorpusOptions(), "test")] == ["0100_2001_6/doc1"]
