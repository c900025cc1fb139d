"""Imports follow the table in docs/architecture.md."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
COMMON = {"colours", "compiled", "errors", "frame", "garbage", "geometry", "kernel_cache", "randomness"}
RUNNING = "pipelines.running"
# Each part may also import whatever those may.
MAY_IMPORT = {
    "level": [],
    "scenario": ["level"],
    "simulators": ["scenario", "annotation"],
    "storage": ["annotation"],
    "drawing": ["annotation"],
    "pipelines": ["simulators", "storage", "drawing"],
    "server": ["simulators", RUNNING],
    "exporters": ["storage", RUNNING],
    "evaluation": ["storage"],
    "reports": ["evaluation", "drawing", RUNNING],
    "trackers": ["pipelines", "evaluation", "torch"],
}
PARTS = {*MAY_IMPORT, *COMMON, "annotation", "cli", "torch"}


def allowed(part):
    return {part}.union(*map(allowed, MAY_IMPORT.get(part, [])))


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                yield name.removeprefix("uuct_sim.")


@pytest.mark.parametrize("part", sorted(PARTS - {"cli", "torch"}))
def test_a_part_imports_only_what_it_may(part):
    home = ROOT / part if part == "annotation" else ROOT / "uuct_sim" / part
    paths = list(home.rglob("*.py")) or [home.with_suffix(".py")]
    prefixes = tuple(f"{one}." for one in allowed(part) | (set() if part == "annotation" else COMMON))
    ours = [(path.name, name) for path in paths for name in imported_by(path) if name.split(".")[0] in PARTS]
    assert [(path, name) for path, name in ours if not f"{name}.".startswith(prefixes)] == []


def test_every_part_is_in_the_table():
    found = {
        path.stem for path in (ROOT / "uuct_sim").iterdir() if path.suffix == ".py" or (path / "__init__.py").exists()
    }
    assert found - PARTS == {"__init__"}
