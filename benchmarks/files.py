"""predict's memory as its table grows, and how soon a bad document is refused, beside a good one."""

import csv
import gzip
import io
import json
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.data import FIRSTLANG, print_table

SIZES = (20_000, 200_000)
ESSAY = "Last summer I have visited my grandmother, who lives in a small village near the sea. " * 3
BOMB = 1000  # megabytes, once unpacked
# A process inherits its parent's peak, so a small parent starts it.
_METER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
_RELATIONS = '<Relationships><Relationship Type="x/officeDocument" Target="word/document.xml"/></Relationships>'


def docx(body: Iterable[bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", _RELATIONS)
        with archive.open("word/document.xml", "w") as part:
            part.writelines([b'<w:document xmlns:w="w"><w:body>', *body, b"</w:body></w:document>"])
    return data.getvalue()


def pdf(content: Iterable[bytes], pages: int = 1, locked: bool = False) -> bytes:
    """Every page shows the same content. PDFium builds the index of objects that this lacks."""
    packer = zlib.compressobj()
    stream = b"".join(map(packer.compress, content)) + packer.flush()
    font = b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = b" ".join(b"%d 0 R" % (5 + page) for page in range(pages))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%b]>>" % (pages, kids),
        b"<</Length %d/Filter/FlateDecode>>stream\n%b\nendstream" % (len(stream), stream),
        b"<</Filter/Standard/V 1/R 2/P -4/O(%b)/U(%b)>>" % (b"o" * 32, b"u" * 32),
        *[b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 3 0 R/Resources%b>>" % font] * pages,
    ]
    numbered = b"".join(b"%d 0 obj\n%b\nendobj\n" % pair for pair in enumerate(objects, start=1))
    return b"%%PDF-1.4\n%btrailer\n<</Root 1 0 R%b>>\n%%%%EOF\n" % (numbered, b"/Encrypt 4 0 R" * locked)


def run(*arguments: object) -> tuple[float, float, str]:
    """Seconds, the peak megabytes of its largest process, and its first error or else its last message."""
    start = time.perf_counter()
    command = [sys.executable, "-c", _METER, *FIRSTLANG, "predict", *map(str, arguments)]
    ended = subprocess.run(command, capture_output=True, text=True, check=True)
    lines, peak = ended.stderr.splitlines(), int(ended.stdout)
    message = next((line.split(": ", 2)[-1] for line in lines if line.startswith("Error")), lines[-1])
    return time.perf_counter() - start, peak / (1e6 if sys.platform == "darwin" else 1e3), message


def write_rows(path: Path, count: int) -> None:
    rows = ({"id": str(row), "author": f"a{row // 3}", "text": f"{ESSAY}It was day {row}."} for row in range(count))
    with gzip.open(path, "wt") if path.suffix == ".gz" else path.open("w") as file:
        if ".jsonl" in path.suffixes:
            file.writelines(json.dumps(row) + "\n" for row in rows)
        else:
            writer = csv.DictWriter(file, ["id", "author", "text"])
            writer.writeheader()
            writer.writerows(rows)


def memory(folder: Path) -> None:
    rows = []
    for source, target in (("in.csv", "out.csv"), ("in.jsonl.gz", "out.jsonl")):
        peaks = []
        for size in SIZES:
            write_rows(folder / source, size)
            peaks.append(run(folder / source, "--out", folder / target)[1])
        rows.append([f"{source} to {target}", *map(round, peaks), peaks[1] / peaks[0]])
    print_table("predict's peak memory, MB", ["Files", *(f"{size:,} rows" for size in SIZES), "Ratio"], rows)


def documents() -> Iterator[tuple[str, bytes]]:
    good = pdf([b"BT /F 11 Tf 72 700 Td (%b) Tj ET" % ESSAY[:80].encode()])
    blanks = [b" " * 10**6] * BOMB
    yield "good.pdf", good
    yield "cut.pdf", good[:100]
    yield "encrypted.pdf", pdf([b""], locked=True)
    yield "5000-pages.pdf", pdf([b""], pages=5000)
    yield "expanding.pdf", pdf(blanks)
    yield "cut.docx", docx([b"<w:p/>"])[:100]
    yield "encrypted.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")
    yield "expanding.docx", docx(blanks)
    yield "all-markup.docx", docx([b"<w:p/>" * 3_000_000])
    yield "expanding.csv.gz", gzip.compress(b"a" * 10**6) * BOMB


def refusals(folder: Path) -> None:
    results = {}
    for name, data in documents():
        (folder / name).write_bytes(data)
        results[name] = min(run(folder / name) for _ in range(2))  # the first run may compile
    peer = results["good.pdf"][0]
    rows = [[name, seconds / peer, round(peak), message] for name, (seconds, peak, message) in results.items()]
    print_table("predict on one bad file", ["File", "Time, as a share of a good file's", "Peak MB", "Message"], rows)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        refusals(Path(folder))
        memory(Path(folder))


if __name__ == "__main__":
    main()
