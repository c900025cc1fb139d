"""The benchmarks' own measuring and judging. No speed is tested here."""

import sys
from importlib import import_module
from pathlib import Path

import pytest

# Each holds 100 MB until the last of the chain has waited for a few samples.
CHAIN = """
import subprocess, sys, time
held, more = b"x" * 100_000_000, int(sys.argv[1]) - 1
subprocess.run([sys.executable, __file__, str(more)]) if more else time.sleep(0.6)
"""


@pytest.fixture
def survey(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    return import_module("survey")


def test_memory_is_that_of_the_whole_tree_and_not_of_the_caller(survey, tmp_path):
    (tmp_path / "chain.py").write_text(CHAIN)
    assert 200 < survey.measure(sys.executable, tmp_path / "chain.py", 2).megabytes < 260
    assert survey.measure(sys.executable, "-c", "").megabytes < 50


def test_a_command_that_fails_is_not_measured(survey):
    with pytest.raises(SystemExit, match="No shipped level"):
        survey.uuct("levels", "nowhere")


@pytest.mark.parametrize(
    ("costs", "is_steep"), [((2, 12, 105), False), ((1, 0.9, 2), False), ((2, 12, 200), True), ((50, 51, 150), True)]
)
def test_neither_start_up_nor_noise_decides_what_outgrows_its_job(survey, costs, is_steep):
    assert survey.outgrows(*costs, noise=0.2) == is_steep
