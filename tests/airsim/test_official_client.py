import json
import subprocess
from pathlib import Path

import pytest

import uuct_sim

PYTHON = Path(__file__).parents[2] / ".venv-airsim" / "bin" / "python"  # `make test-all` builds it


@pytest.mark.slow
def test_a_script_for_the_official_client_runs_against_the_served_world():
    with uuct_sim.serve("follow", port=0, size=(64, 48), people=5, progress=False) as server:
        command = [PYTHON, Path(__file__).with_name("official_client_script.py"), str(server.port)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=180)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout.splitlines()[-1]) == {
        "vehicles": ["SimpleFlight"],
        "people": [f"Person_{n}" for n in range(1, 6)],
        "walked": pytest.approx(2.6, abs=0.7),
        "paused": True,
        "id": 9,
        "scene": [64, 48, 64 * 48 * 3],
        "ground depth": 8,
        "nearest person": pytest.approx(6.3, abs=0.3),
        "pngs": ["PNG", "PNG"],
        "fov": 80,
        "after take-off": pytest.approx([0, 0, -2.1], abs=0.2),
        "after moving": pytest.approx([3, 1, -3], abs=0.3),
        "yaw": pytest.approx(90, abs=6),
        "after landing": pytest.approx([4, 3, -0.1], abs=0.3),
        "landed": True,
        "collided": False,
    }
