"""Times every command, small and large, through every interface. docs/benchmarks.md has the method."""

import argparse
import sys
import tempfile
from pathlib import Path

from measuring import uuct
from survey_captures import survey_captures
from survey_growth import survey_growth, time_commands
from survey_inputs import TINY, USUAL, write_level
from survey_interfaces import survey_interfaces

PARTS = {"growth": survey_growth, "captures": survey_captures, "interfaces": survey_interfaces}


def compile_kernels(folder: Path) -> None:
    time_commands(folder, TINY, suite_sequences=2)
    uuct("capture", write_level(folder, TINY, people=300), "--out", folder / "many", "--frames=2")  # 16-bit ids


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, help="one part of the survey")
    parser.add_argument("--frames", type=int, default=USUAL, help="of the usual input; the long one has ten times more")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        compile_kernels(Path(temporary))
        parts = [PARTS[args.only]] if args.only else PARTS.values()
        verdicts = [met for part in parts for met in part(Path(temporary), args.frames)]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
