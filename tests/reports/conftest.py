import pytest

import uuct_sim
from tests.annotation.drawn import row
from tests.reports.made import HOSTILE, STORY, make_results, make_sequence


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """Tests must not change it."""
    folder = tmp_path_factory.mktemp("seen") / "crowds"
    make_sequence(folder / "story", STORY, attributes=["CSMO", "MUMC"], split="train")
    walk = [row(1, 4, 20 + 2 * frame) for frame in range(30)]
    make_sequence(folder / "walk", walk, layers=["rgb", "seg"], attributes=["MUMC", "JCM"], split="test", fps=10)
    make_sequence(folder / HOSTILE, walk[:7], (135, 241), attributes=["</script><b>'\""], suite="<b>suite</b>")
    return folder


@pytest.fixture(scope="session")
def results(dataset):
    folder = dataset.with_name("results")
    make_results(dataset, folder / "near", 3)
    make_results(dataset, folder / "far", 40)
    make_results(dataset, folder / HOSTILE, 10, fails_on="walk")
    return folder


@pytest.fixture(scope="session")
def site(dataset):
    return uuct_sim.report(dataset, dataset.with_name("site"), progress=False).parent
