import os
import shutil

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command line does

import pytest

import uuct_sim

SMALL = {"size": (320, 180), "people": 8, "frames": 40, "seed": 5, "progress": False}


@pytest.fixture(scope="session")
def captured(tmp_path_factory):
    """A short finished capture. Tests must not change it."""
    return uuct_sim.capture("jitter", tmp_path_factory.mktemp("captured") / "walk", jobs=1, **SMALL)


@pytest.fixture
def sequence(captured, tmp_path):
    """A copy of that capture, to change freely."""
    return uuct_sim.Sequence(shutil.copytree(captured.path, tmp_path / "sequences" / "walk"))
