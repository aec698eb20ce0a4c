import io
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.files import docx, pdf
from firstlang.models.documents import limits
from firstlang.models.documents.hyphens import unbroken
from firstlang.models.documents.plain import decode_text
from firstlang.models.documents.reading import read_document
from firstlang.models.errors import InputError, LimitError
from firstlang.models.text.normalising import normalise

MADE = Path(__file__).parent / "made"
ESSAY = (MADE / "essay.txt").read_text(encoding="utf-8")


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def change(kind, author, text):
    return f'<w:{kind} w:author="{author}">{run(text)}</w:{kind}>'


def words_of(body):
    return read_document(docx([body.encode()]), "a.docx")


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def printed(*lines):
    return [f"BT /F 11 Tf 72 {height} Td ({text}) Tj ET\n".encode() for height, text in lines]


@pytest.mark.parametrize(
    "name", ["essay.docx", "essay.odt", "essay.rtf", "essay.md", "essay.pdf", "tagged.pdf", "pandoc.docx"]
)
def test_an_essay_saved_by_a_real_program_is_its_writers_words(name):
    assert normalise(read_document((MADE / name).read_bytes(), name.upper())) == normalise(ESSAY)


def test_a_teachers_moves_and_new_paragraphs_are_undone():
    split = '<w:pPr><w:rPr><w:ins w:author="T"/></w:rPr></w:pPr>'
    first = f"<w:p>{split}{change('moveFrom', 'T', 'Often ')}{run('I go')}{change('moveTo', 'T', ' often')}</w:p>"
    second = f"<w:p>{run(' there.')}{run('Hidden.', '<w:vanish/>')}<w:drawing>{run('Good!')}</w:drawing></w:p>"
    assert words_of(first + second) == "Often I go there."


def test_an_essay_typed_with_tracking_on_is_kept_without_the_teachers_changes():
    typed = change("ins", "Ola", "I am agree with all of this") + change("del", "Ola", "Write")
    assert words_of(f"<w:p>{typed}{change('ins', 'T', ' (sic)')}</w:p>") == "I am agree with all of this"


def test_rtf_drops_bullets_and_keeps_its_code_page():
    source = (
        rb"{\rtf1\ansi\ansicpg1250{\listtext \'b7\tab}\'a3\'f3d\u378? " + b"\xb3" + rb"\revised  no\revised0 .\par}"
    )
    assert read_document(source, "a.rtf") == "Łódź ł."


def test_markdown_loses_its_markup():
    source = "# My *day*\n\n<!-- B+ -->\n- I [went](http://a.b) `home`[^1]\n  early.\n\n    Tom &amp; I.\n\n[^1]: Note"
    assert read_document(source.encode(), "a.md") == "My day\n\nI went home early.\n\nTom & I."


def test_a_header_in_a_pages_margin_is_dropped():
    body = [
        (740, "We went to the sea and we swam there"),
        (727, "for all the day, and then we came back"),
        (714, "home."),
    ]
    page = pdf(printed((800, "Ola, 3B"), *body, (60, "Green School")))
    assert read_document(page, "a.pdf") == " ".join(text for _, text in body)


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("a beau-\ntiful\nday", "a beautiful day"),
        ("a well-\nknown one", "a well-known one"),
        ("my kitchen-\ngarden", "my kitchen-garden"),
        ("non-\nEuropean", "non-European"),
        ("an inter-\nnet or inter-net", "an inter-net or inter-net"),
        ("a mistaik-\nen ﬁsh -\nyes", "a mistaiken fish - yes"),
    ],
)
def test_only_a_printers_hyphen_is_removed(broken, whole):
    assert unbroken([broken]) == whole


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "windows-1252"])
def test_plain_text_in_each_encoding(encoding):
    assert decode_text(ESSAY.encode(encoding)) == ESSAY


def test_a_stray_byte_spoils_nothing_round_it():
    assert decode_text("“Żal” ".encode() + b"caf\xe9 " + "isn’t".encode()) == "“Żal” café isn’t"


REFUSED = {
    "scan.pdf": (pdf([b"0 0 9 9 re f"]), InputError, "no text; if it is a scan"),
    "cut.pdf": (b"%PDF-1.4", InputError, "damaged or is not a PDF"),
    "locked.pdf": (pdf([b""], locked=True), InputError, "password"),
    "long.pdf": (pdf([b""], pages=201), LimitError, "200 pages"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), InputError, "password"),
    "locked.odt": (zipped({"META-INF/manifest.xml": "<m><f><encryption-data/></f></m>"}), InputError, "password"),
    "other.docx": (zipped({"a.txt": ""}), InputError, "not a Word document"),
    "expanding.docx": (docx([b" " * 10**6] * 21), LimitError, "20,000,000 bytes unpacked"),
    "deep.docx": (docx([b"<w:p>" * 5000, b"</w:p>" * 5000]), InputError, "damaged"),
    "entities.odt": (zipped({"META-INF/manifest.xml": '<!DOCTYPE m [<!ENTITY a "b">]><m/>'}), InputError, "damaged"),
    "cut.rtf": (rb"{\rtf1 We went", InputError, "damaged"),
    "old.doc": (b"", InputError, "save it as .docx"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_document_is_refused_with_its_cause(name):
    data, kind, cause = REFUSED[name]
    with pytest.raises(InputError, match=cause) as refusal:
        read_document(data, name)
    assert refusal.type is kind


def test_the_limits_on_bytes_and_markup(monkeypatch):
    with pytest.raises(LimitError, match="9 bytes"):
        read_document(b"x" * 10, "a.txt", max_bytes=9)
    monkeypatch.setattr(limits, "MAX_ELEMENTS", 100)
    with pytest.raises(LimitError, match="100 pieces of markup"):
        words_of("<w:p/>" * 100)


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="only Linux caps a process's memory")
def test_an_expanding_pdf_meets_the_cap_on_memory(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMORY", 60_000_000)
    assert read_document(pdf(printed((400, "Fine."))), "a.pdf") == "Fine."
    with pytest.raises(LimitError, match="60,000,000 bytes"):
        read_document(pdf([b" " * 10**6] * 70), "a.pdf")


@given(
    st.sampled_from(["essay.docx", "essay.odt"]), st.lists(st.tuples(st.integers(0), st.integers(0, 255)), max_size=9)
)
def test_a_damaged_package_is_read_whole_or_refused(name, changes):
    data = bytearray((MADE / name).read_bytes())
    for place, byte in changes:
        data[-1 - place % len(data)] = byte
    try:
        outcome = normalise(read_document(bytes(data), name))
    except InputError as error:
        outcome = error.field
    assert outcome in (normalise(ESSAY), "document")
