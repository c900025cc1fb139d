import configparser
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import pytest

import uuct_sim
from uuct_sim.kernel_cache import private_temporary_folder

ROOT = Path(__file__).parents[1]
SETUP = configparser.ConfigParser()
SETUP.read(ROOT / "setup.cfg")
# Root writes to a read-only folder, unless it gives up that power.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result


def test_every_package_is_listed_for_installation():
    sources = [*ROOT.glob("uuct_sim/**/*.py"), *ROOT.glob("annotation/**/*.py")]
    packages = {".".join(path.parent.relative_to(ROOT).parts) for path in sources}
    assert set(SETUP["options"]["packages"].split()) == packages | {"uuct_sim.shipped_levels"}


def test_kernels_are_never_loaded_from_a_folder_that_others_can_fill(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    usual = Path(private_temporary_folder())
    assert Path(private_temporary_folder()) == usual
    usual.chmod(0o777)
    other = Path(private_temporary_folder())
    assert (other != usual, other.stat().st_mode & 0o777) == (True, 0o700)


def install(source, tmp_path):
    """From a copy that is then deleted. The wheel gets the oldest libraries allowed, where Python is the oldest too."""
    copy, environment = tmp_path / "my clône", tmp_path / "my énvironment"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.splitlines():
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, copy)
        requirements = ["--only-binary=:all:", *tmp_path.glob("*.whl")]
        if sys.version_info < (3, 12):
            requirements += [f"{line.replace('>=', '==')}.*" for line in SETUP["options"]["install_requires"].split()]
    else:
        for command in ("init", "add .", "-c user.name=test -c user.email=test@example.com commit -m copy"):
            run("git", *command.split(), cwd=copy)
        requirements = [f"git+{copy.as_uri()}"]
    venv.create(environment, with_pip=True)
    run(environment / "bin/pip", "install", *requirements)
    shutil.rmtree(copy)
    return environment


@pytest.mark.slow
@pytest.mark.parametrize(("source", "home_mode", "cache"), [("wheel", 0o700, "home"), ("git", 0o500, "temporary")])
def test_a_read_only_install_compiles_once_and_works_in_another_folder(tmp_path, source, home_mode, cache):
    environment, work = install(source, tmp_path), tmp_path / "my wörk"
    for folder, mode in ((work, 0o700), (tmp_path / "home", home_mode), (tmp_path / "temporary", 0o700)):
        folder.mkdir(mode)
    variables = {"PATH": os.environ["PATH"], "HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path / "temporary")}

    def uuct(arguments):
        return run(*AS_A_USER, environment / "bin/uuct", *arguments.split(), cwd=work, env=variables).stderr

    run("chmod", "-R", "a-w", environment)
    try:
        assert "Compiling" in uuct("capture follow --frames 30 --size 320x180")
        assert "Compiling" not in uuct("capture follow --frames 30 --size 320x180 --out again")
        assert "Compiling" not in uuct("capture follow --frames 30 --size 320x180 --seed 1")
        numba_first = [environment / "bin/python", "-c", "import numba, uuct_sim; uuct_sim.capture"]
        run(*AS_A_USER, *numba_first, cwd=work, env=variables)
        rule_alone = "import annotation, numpy; assert len(annotation.find_people(numpy.eye(3, dtype='u1'))) == 1"
        run(*AS_A_USER, environment / "bin/python", "-c", rule_alone, cwd=work, env=variables)
        uuct("track out --tracker mosse --out results")
        uuct("report out --results results --out site")
    finally:
        run("chmod", "-R", "u+w", environment)
        shutil.rmtree(environment)  # most of a gigabyte
    assert {kernel.relative_to(tmp_path).parts[0] for kernel in tmp_path.rglob("*.nbi")} == {cache}
    assert (work / "out/follow-0/checksums.csv").read_text() == (work / "again/checksums.csv").read_text()
    assert None not in uuct_sim.Sequence(work / "out/follow-1").boxes()
    assert "mosse" in (work / "site/results.html").read_text("utf-8")
