import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.slow
def test_the_study_goes_from_a_level_to_a_paper_s_table(tmp_path):
    folder = shutil.copytree(EXAMPLES, tmp_path / "my étude", ignore=shutil.ignore_patterns("out"))
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = ["sh", "study.sh", "--frames", "45", "--size", "320x180", "--people", "10", "--set", "uav.jitter=1"]
    run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    scores = json.loads((folder / "out/scores.json").read_text())
    assert scores["Template"]["auc"] > scores["static"]["auc"]
    assert len((folder / "out/got10k/val/list.txt").read_text().split()) == 6
    assert "Template" in (folder / "out/scores.tex").read_text()
    assert list(folder.glob("out/plots/*.pdf"))
    rows = [row.split(",") for row in (folder / "out/by-altitude.csv").read_text().splitlines()[1:]]
    assert [float(row[0]) for row in rows] == [20, 35, 60]
    assert sum(float(row[1]) for row in rows) / 3 == pytest.approx(scores["Template"]["auc"])
    assert (folder / "out/site/results.html").is_file()
