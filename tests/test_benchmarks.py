"""The benchmarks' own measuring and judging. No speed is tested here."""

import sys
from importlib import import_module
from pathlib import Path

import pytest
from typer.main import get_command

from uuct_sim.cli.commands import app

# Each holds 100 MB until the last of the chain has waited for a few samples.
CHAIN = """
import subprocess, sys, time
held, more = b"x" * 100_000_000, int(sys.argv[1]) - 1
subprocess.run([sys.executable, __file__, str(more)]) if more else time.sleep(0.6)
"""


@pytest.fixture(autouse=True)
def _benchmarks(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")


@pytest.fixture
def measuring():
    return import_module("measuring")


def test_memory_is_that_of_the_whole_tree_and_not_of_the_caller(measuring, tmp_path):
    (tmp_path / "chain.py").write_text(CHAIN)
    assert 200 < measuring.measure(sys.executable, tmp_path / "chain.py", 2).megabytes < 260
    assert measuring.measure(sys.executable, "-c", "").megabytes < 50


def test_a_command_that_fails_is_not_measured(measuring):
    with pytest.raises(SystemExit, match="No shipped level"):
        measuring.uuct("levels", "nowhere")


@pytest.mark.parametrize(
    ("costs", "is_steep"), [((2, 12, 105), False), ((1, 0.9, 2), False), ((2, 12, 200), True), ((50, 51, 150), True)]
)
def test_neither_start_up_nor_noise_decides_what_outgrows_its_job(costs, is_steep):
    assert import_module("survey_growth").outgrows(*costs, noise=0.2) == is_steep


@pytest.mark.parametrize(("seconds", "gap"), [([2, 3, 2.5, 2.1], 1.05), ([2, 3] * 3, 1.5), ([4, 3, 2, 3, 2, 3], 1.5)])
def test_a_slow_round_is_not_a_gap_between_interfaces_but_a_slow_interface_is(measuring, tmp_path, seconds, gap):
    interfaces, runs = import_module("survey_interfaces"), iter(seconds)
    command = interfaces.Command("any", {interfaces.CLI: [], interfaces.API: []})
    costs = interfaces.compare(command, tmp_path / "out", lambda: measuring.Cost(0, next(runs), 0, 0))
    assert interfaces.gaps(costs) == {interfaces.API: gap}


def test_the_survey_leaves_out_no_command():
    commands, path = import_module("survey_commands"), Path("any")
    surveyed = [*commands.on_frames(commands.Inputs(*[path] * 6)), commands.levels(), commands.settings(path)]
    surveyed += [commands.serve(path), commands.doctor(path, ""), commands.train(path, 1)]
    assert {command.name.split()[0] for command in surveyed} == set(get_command(app).commands)
