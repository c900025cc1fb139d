"""Each command of the survey as each interface spells it."""

import sys
from pathlib import Path
from typing import NamedTuple

from survey_inputs import PERSON_COLOUR, SEED, Inputs

CLI, MAKE, API = "Command line", "make", "Python"
EXPORTS = ("uuct", "got10k", "mot", "coco")
Line = list[object]


class Command(NamedTuple):
    name: str
    lines: dict[str, Line]  # by interface
    reads: Path | None = None  # the folder of frames, if any


def cli(*arguments: object) -> Line:
    return [sys.executable, "-m", "uuct_sim.cli", *arguments]


def make(target: str, **variables: object) -> Line:
    return ["make", "-C", Path(__file__).parents[1], target, *(f"{name}={value}" for name, value in variables.items())]


def call(function: str, *arguments: object, **options: object) -> str:
    spelt = [repr(str(argument)) for argument in arguments] + [f"{name}={value!r}" for name, value in options.items()]
    return f"uuct_sim.{function}({', '.join(spelt)})"


def api(code: str) -> Line:
    return [sys.executable, "-c", f"import uuct_sim; {code}"]


def _command(name: str, arguments: Line, code: str, target: Line | None = None, reads: Path | None = None) -> Command:
    lines = {CLI: cli(*name.split(), *arguments), API: api(code)} | ({MAKE: target} if target else {})
    return Command(name, lines, reads)


def on_frames(inputs: Inputs) -> list[Command]:
    """Those whose job is a number of frames. They leave nothing but `inputs.out`."""
    level, suite, sequence, recording, results, out = inputs
    return [
        _command(
            "capture",
            [level, "--out", out, "--seed", SEED],
            call("capture", level, out, seed=SEED),
            make("capture", LEVEL=level, OUT=out, SEED=SEED),
        ),
        _command(
            "generate", [suite, "--out", out], call("generate", suite, out), make("dataset", SUITE=suite, OUT=out)
        ),
        _command("generate --plan", [suite, "--out", out], call("plan", suite, out)),
        _command("annotate", [sequence], call("annotate", sequence), make("annotate", SEQ=sequence), sequence),
        _command(
            "import",
            [recording, "--out", out, "--color", ",".join(map(str, PERSON_COLOUR))],
            call("import_recording", recording, out, colors=[PERSON_COLOUR]),
            reads=recording,
        ),
        _command("check", [sequence], f"assert not {call('check', sequence)}", reads=sequence),
        *(
            _command(
                f"export --format {name}",
                [sequence, "--out", out],
                call("export", sequence, out, format=name),
                make("export", SEQ=sequence, OUT=out, FORMAT=name),
                sequence,
            )
            for name in EXPORTS
        ),
        _command("preview", [sequence, "--out", out], call("preview", sequence, out), reads=sequence),
        _command("report", [sequence, "--out", out], call("report", sequence, out), reads=sequence),
        _command(
            "track --tracker static",
            [sequence, "--out", out],
            call("track", sequence, out, tracker="static"),
            reads=sequence,
        ),
        _command("evaluate", [sequence, "--results", results], call("evaluate", sequence, results)),
    ]


def levels() -> Command:
    return _command("levels", [], "uuct_sim.levels(); uuct_sim.suites()")


def settings(level: Path) -> Command:
    return _command("settings", [level], call("settings", level))


def serve(level: Path) -> Command:
    """It prints its address, on 127.0.0.1, and runs until it is stopped."""
    code = f"server = {call('serve', level, crowd='posed', port=0)}; print(server.url, flush=True); server.wait()"
    return _command("serve", [level, "--crowd=posed", "--port=0"], code)


def doctor(level: Path, url: str) -> Command:
    code = f"assert all(finding.status != 'failed' for finding in {call('doctor', level, sim=url)})"
    return _command("doctor", [level, "--sim", url], code)


def train(out: Path, steps: int) -> Command:
    """`members` needs no downloaded network."""
    sizes = {"train_clips": 1, "val_clips": 1, "seconds": 1, "detector_steps": steps}
    arguments = ["--out", out, *(f"--set={name}={value}" for name, value in sizes.items())]
    return _command("train members", arguments, call("train", "members", out, options=sizes))
