import hashlib
import re
import shutil
import subprocess

import pytest

import uuct_sim
from tests.conftest import SMALL
from tests.exporters.scenes import export, twin
from tests.helpers import contents
from uuct_sim import UuctError


def unsound(dataset):
    """The files whose checksums are wrong or missing."""
    text = (dataset / "SHA256SUMS").read_text("utf-8")
    assert re.fullmatch(r"([0-9a-f]{64}  [^\\\r\n]+\n)+", text)
    stated = {(line[66:], line[:64]) for line in text.splitlines()}
    assert len(stated) == len(text.splitlines())
    real = {(name, hashlib.sha256(content).hexdigest()) for name, content in contents(dataset).items()}
    return {name for name, _ in stated ^ real} - {"SHA256SUMS"}


def test_a_dataset_stands_alone_with_a_list_and_a_table(captured, sequence, tmp_path):
    shutil.copytree(sequence.path, sequence.path.with_name("=SUM(1,2)"))
    dataset = export(sequence.path.parent, tmp_path / "dataset")
    shutil.rmtree(sequence.path.parent)
    assert contents(dataset / "walk") == contents(captured.path)
    assert (dataset / "list.txt").read_text() == "=SUM(1,2)\nwalk\n"
    assert (dataset / "attributes.csv").read_text().splitlines() == [
        "sequence,frames,CSMO,CSDOV,SUMC,MUMC,CSSRM,JCM,SV,OCC,DIS,LL",
        '"\'=SUM(1,2)",40,0,0,0,1,0,1,0,0,0,0',
        "walk,40,0,0,0,1,0,1,0,0,0,0",
    ]


def test_exporting_again_adds_and_refreshes(sequence, tmp_path):
    dataset = export(sequence.path, tmp_path / "dataset")
    (dataset / "walk" / "notes.txt").write_text("mine")
    uuct_sim.annotate(sequence.path, fit="balanced", progress=False)
    export(sequence.path, dataset)
    assert contents(dataset / "walk") == contents(sequence.path) | {"notes.txt": b"mine"}
    export(sequence.path.rename(tmp_path / "another"), dataset)
    assert (dataset / "list.txt").read_text() == "another\nwalk\n"


def test_nothing_else_is_overwritten(sequence, tmp_path):
    dataset = export(sequence.path, tmp_path / "dataset")
    namesake = uuct_sim.capture("jitter", tmp_path / "other" / "walk", **SMALL | {"seed": 6, "frames": 1})
    before = contents(tmp_path)
    for path, out, message in (
        (namesake.path, dataset, "different sequence of the same name"),
        (sequence.path, tmp_path / "other", "not a uuct dataset"),
        (sequence.path, sequence.path / "inside", "where it already is"),
        (dataset, dataset, "where it already is"),
    ):
        with pytest.raises(UuctError, match=message):
            export(path, out)
    assert contents(tmp_path) == before


def test_a_sequence_with_a_hole_is_not_exported(sequence, tmp_path):
    (sequence.path / "depth/000003.png").unlink()
    with pytest.raises(UuctError, match=r"000003\.png is missing"):
        export(sequence.path, tmp_path / "dataset")
    assert not (tmp_path / "dataset").exists()


def test_checksums_cover_every_file_and_do_not_bless_later_damage(sequence, drawn, tmp_path):
    dataset = export(sequence.path, tmp_path / "dataset", split="train", copy=True)
    assert unsound(dataset) == set()
    (dataset / "walk/img/000002.jpg").write_bytes(b"rot")
    export(twin(drawn, tmp_path / "in" / "caf\u00e9 one").path, dataset)
    assert unsound(dataset) == {"walk/img/000002.jpg"}
    (dataset / "walk/sequence.json").write_bytes(b"rot")
    export(sequence.path, dataset, split="train")
    assert unsound(dataset) == set()


@pytest.mark.skipif(not shutil.which("sha256sum"), reason="needs sha256sum")
def test_sha256sum_writes_the_same_file(edges, tmp_path):
    dataset = export(edges.path, tmp_path / "dataset")
    ours = (dataset / "SHA256SUMS").read_text()
    names = [line[66:] for line in ours.splitlines()]
    assert subprocess.check_output(["sha256sum", *names], cwd=dataset, text=True) == ours


def test_a_dataset_of_the_first_release_is_added_to(sequence, drawn):
    dataset = sequence.path.parent
    (dataset / "dataset.json").write_text('{"format": "uuct", "format_version": 1}\n')
    (dataset / "list.txt").write_text("walk\n")
    (dataset / "train.txt").write_text("mine")
    with pytest.raises(UuctError, match=r"train\.txt was not written by export"):
        export(drawn.path, dataset, split="train")
    export(drawn.path, dataset, split="val")
    assert [(dataset / f"{name}.txt").read_text() for name in ("list", "train", "val", "test")] == [
        "edges\nwalk\n",
        "mine",
        "edges\n",
        "walk\n",
    ]
    assert unsound(dataset) == {"train.txt"}


def test_a_given_split_is_written_into_the_copy_alone(edges, tmp_path):
    dataset = export(edges.path, tmp_path / "dataset", split="val")
    export(edges.path, dataset, split=" Train")
    assert [uuct_sim.Sequence(path).info.split for path in (dataset / "edges", edges.path)] == ["train", None]
    assert not (dataset / "val.txt").exists()
    assert (export(dataset, tmp_path / "mot", format="mot") / "UUCT-train/edges").is_dir()


def test_the_card_counts_what_is_there(sequence, drawn, tmp_path):
    uuct_sim.annotate(sequence.path, fit="balanced", split_gap=4, progress=False)
    twin(drawn, sequence.path.with_name("edges"), split="train", suite="<b>|x", attributes=["SV", "JCM"])
    card = (export(sequence.path.parent, tmp_path / "dataset") / "DATASET_CARD.md").read_text()
    for row in ("train | 1 | 13 | 13 | 13 | 3", "test | 1 | 40 | 40 | 40 | 0", "all | 2 | 53 | 13 | 40 | 3"):
        assert f"| {row} |" in card
    assert re.search(r"\| JCM \|[^|]+\| 1 \| 1 \| 2 \|\n\| SV \|[^|]+\| 1 \| 0 \| 1 \|", card)
    assert "| fit balanced, split gap 4 and merge gap 2 person sizes | 1 |" in card
    assert r"| Suite | \<b\>\|x | 1 |" in card
