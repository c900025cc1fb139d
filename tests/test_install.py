import configparser
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import uuct_sim

ROOT = Path(__file__).parents[1]


def run(*command, cwd=None):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result


def test_every_package_is_listed_for_installation():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    sources = [*ROOT.glob("uuct_sim/**/*.py"), *ROOT.glob("annotation/**/*.py")]
    packages = {".".join(path.parent.relative_to(ROOT).parts) for path in sources}
    assert set(setup["options"]["packages"].split()) == packages | {"uuct_sim.shipped_levels"}


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_clean_install_captures_in_another_folder(tmp_path, source):
    copy, environment, work = tmp_path / "source", tmp_path / "environment", tmp_path / "my wörk"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.splitlines():
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, copy)
        requirement = next(tmp_path.glob("*.whl"))
    else:
        for command in ("init", "add .", "-c user.name=test -c user.email=test@example.com commit -m copy"):
            run("git", *command.split(), cwd=copy)
        requirement = f"git+{copy.as_uri()}"
    venv.create(environment, with_pip=True)
    run(environment / "bin/pip", "install", requirement)
    shutil.rmtree(copy)
    work.mkdir()

    first, second = (
        run(environment / "bin/uuct", "capture", "follow", "--frames=30", f"--seed={n}", cwd=work) for n in (0, 1)
    )
    assert "Compiling" in first.stderr
    assert "Compiling" not in second.stderr
    assert None not in uuct_sim.Sequence(work / "out/follow-1").boxes()
    shutil.rmtree(environment)  # most of a gigabyte
