"""Writers, ids and vectors: whose is what."""

import json

import kaldi_native_io
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstlang.models.errors import FirstlangError
from firstlang.training.data.loading import CorpusOptions, load_corpus
from firstlang.training.data.readers.vectors import read_vectors
from firstlang.training.data.splitting import units
from tests.invented import LABELS, people, write_csv

IDS = [row["id"] for row in people(12)]
VECTORS = {row["id"]: row["ivector"] for row in people(12, ["ivector"])}


def table(path, column="author", inputs=("text",), labels=LABELS, seed=0):
    """36 documents by 12 writers."""
    rows = people(12, inputs, labels, seed)
    return write_csv(path, [{**row, "id": IDS[number], column: number % 12} for number, row in enumerate(rows)])


def count_people(*paths, **options):
    return len(set(units(load_corpus(paths, CorpusOptions(**options)).documents)))


@pytest.mark.parametrize("column", ["anon_id", "client_id", "Participant", "StudentID", "Learner name"])
def test_the_writer_is_found(tmp_path, said, column):
    assert count_people(table(tmp_path / "a.csv", column)) == 12
    assert f'read 36 rows by 12 people; text from "text", label from "l1", author from "{column}"' in said[0]


def test_a_column_that_looks_like_the_writer_gets_a_warning(tmp_path, warnings):
    rows = [{**row, "code": n % 12, "task": n // 3, "country": row["l1"][0]} for n, row in enumerate(people(12))]
    assert count_people(write_csv(tmp_path / "a.csv", rows)) == 36
    (warning,) = warnings
    assert 'pass `author_column="code"`' in warning


def test_a_column_of_yes_and_no_is_not_the_writer(tmp_path, warnings):
    rows = [{**row, "student": ["yes", "no"][number % 2]} for number, row in enumerate(people(12))]
    assert count_people(write_csv(tmp_path / "a.csv", rows)) == 36
    assert 'the column "student" can\'t be the writers' in warnings[0]


def test_authors_belong_to_their_corpus(tmp_path, warnings):
    first = table(tmp_path / "a.csv")
    assert count_people(first, table(tmp_path / "b.csv", labels=LABELS[::-1], seed=1)) == 24
    assert count_people(first, table(tmp_path / "c.csv", inputs=["transcript"], seed=1)) == 12
    assert not warnings
    assert count_people(first, table(tmp_path / "d.csv", seed=1)) == 12
    assert "taken for the same people" in warnings[0]


def test_one_vector_never_trains_under_two_labels(tmp_path):
    (tmp_path / "v.json").write_text(json.dumps(VECTORS))
    options, others = (
        CorpusOptions(ivectors=tmp_path / "v.json"),
        table(tmp_path / "b.csv", labels=LABELS[::-1], seed=1),
    )
    with pytest.raises(FirstlangError, match="under different labels, so it is not clear whose"):
        load_corpus([table(tmp_path / "a.csv"), others], options)
    documents = load_corpus([table(tmp_path / "labels.csv", inputs=()), others], options).documents
    assert [d.inputs for d in documents] == [("ivector",)] * 36 + [("text",)] * 36


def as_lists(vectors):
    return {id: vector.tolist() for id, vector in vectors.items()}


@pytest.mark.parametrize("mode", ["ark", "ark,t"])
def test_kaldi_shards_and_their_index_after_a_move(tmp_path, monkeypatch, mode):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "exp").mkdir()
    vectors = {f"u{number}": [number, -0.5] for number in range(6)}
    for shard in (0, 1):
        with kaldi_native_io.FloatVectorWriter(f"{mode},scp:exp/v.{shard}.ark,{shard}.scp") as archive:
            for id in list(vectors)[shard::2]:
                archive.write(id, np.array(vectors[id], "f4"))
    (tmp_path / "exp/v.scp").write_text((tmp_path / "0.scp").read_text() + (tmp_path / "1.scp").read_text())
    moved = (tmp_path / "exp").rename(tmp_path / "moved")
    assert as_lists(read_vectors(moved / "v.scp")) == as_lists(read_vectors(moved)) == vectors


def test_an_index_runs_no_pipe(tmp_path):
    (tmp_path / "v.scp").write_text(f"u1 touch {tmp_path}/ran |\n")
    with pytest.raises(FirstlangError, match=r"line 1.*no pipe is run"):
        read_vectors(tmp_path / "v.scp")
    assert not (tmp_path / "ran").exists()


@given(
    st.dictionaries(st.text("u0-é", min_size=1), st.lists(st.floats(-1e9, 1e9), min_size=1), min_size=1),
    st.sampled_from(["{} {}\n", "{}\t{} \r\n", "{}  [ {} ]\n"]),
)
def test_text_vectors_with_or_without_brackets(tmp_path_factory, vectors, line):
    path = tmp_path_factory.getbasetemp() / "all.ivec"
    path.write_bytes("".join(line.format(id, " ".join(map(repr, v))) for id, v in vectors.items()).encode())
    assert as_lists(read_vectors(path)) == vectors


@given(st.integers(1, 41), st.binary(max_size=2), st.booleans())
def test_a_damaged_archive_is_refused_or_loses_nothing_before_the_damage(tmp_path_factory, place, junk, cut):
    record = b" \0BFV \x04\x02\0\0\0" + np.array([1, 2], "<f4").tobytes()
    data, path = b"u0" + record + b"u1" + record + b"u2" + record, tmp_path_factory.getbasetemp() / "v.ark"
    path.write_bytes(data[: 21 + place] + junk + (b"" if cut else data[21 + place :]))
    try:
        outcome = as_lists(read_vectors(path))["u0"]
    except FirstlangError as error:
        outcome = str(error).partition(".ark")[0]
    assert outcome in ([1, 2], str(path.with_suffix("")))
