import shutil

import pytest

import uuct_sim
from uuct_sim import UuctError


def test_only_the_test_split_is_scored_unless_a_list_names_others(captured, tmp_path):
    dataset, results = tmp_path / "dataset", tmp_path / "results"
    (results / "truth").mkdir(parents=True)

    def add(split):
        copy = shutil.copytree(captured.path, tmp_path / f"{split}-walk")
        uuct_sim.export(copy, dataset, split=split, progress=False)
        shutil.copy(copy / "groundtruth_rect.txt", results / "truth" / f"{copy.name}.txt")

    def scored(path):
        return [clip.name for clip in uuct_sim.evaluate(path, results).clips]

    add("train")
    assert scored(dataset) == ["train-walk"]
    add("val")
    with pytest.raises(UuctError, match="mixes train and val"):
        scored(dataset)
    add("test")
    assert (scored(dataset), scored(dataset / "val.txt")) == (["test-walk"], ["val-walk"])
    (dataset / "mine.txt").write_text("val-walk \r\n\r\n../test-walk\r\n")
    with pytest.raises(UuctError, match="not a sequence beside it"):
        scored(dataset / "mine.txt")
