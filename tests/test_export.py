import shutil

import pytest

import uuct_sim
from tests.conftest import SMALL
from tests.helpers import contents
from uuct_sim import UuctError


def export(path, out, **options):
    return uuct_sim.export(path, out, progress=False, **options)


def test_a_dataset_stands_alone_with_a_list_and_a_table(captured, sequence, tmp_path):
    shutil.copytree(sequence.path, sequence.path.with_name("=SUM(1,2)"))
    dataset = export(sequence.path.parent, tmp_path / "dataset")
    shutil.rmtree(sequence.path.parent)
    assert contents(dataset / "walk") == contents(captured.path)
    assert (dataset / "list.txt").read_text() == "=SUM(1,2)\nwalk\n"
    assert (dataset / "attributes.csv").read_text().splitlines() == [
        "sequence,frames,CSMO,CSDOV,SUMC,MUMC,CSSRM,JCM,SV",
        '"\'=SUM(1,2)",40,0,0,0,1,0,1,0',
        "walk,40,0,0,0,1,0,1,0",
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
