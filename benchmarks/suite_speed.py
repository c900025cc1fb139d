"""Times `uuct generate` on a tenth of uuct70, beside capturing the same sequences one after another."""

import shutil
import sys
import tempfile
from pathlib import Path

from measuring import uuct, verdict

import uuct_sim
from uuct_sim.level.suite import load_suite
from uuct_sim.pipelines.capture import capture_into, describe
from uuct_sim.pipelines.running import count_jobs
from uuct_sim.storage import files

LEAST_SHARE, LONGEST_MINUTES = 0.9, 60


def main() -> None:
    everything = load_suite("uuct70").levels
    tenth = dict(list(everything.items())[3::10])
    frames, all_frames = (sum(level.frames for level in some.values()) for some in (tenth, everything))
    with tempfile.TemporaryDirectory() as folder:
        uuct_sim.capture("follow", f"{folder}/warm", frames=2, people=3, progress=False)  # compiles, if needed
        capturing = 0.0
        for name, level in tenth.items():
            info, out = describe(level, "builtin", level.frames, files.LAYERS), Path(folder, name)
            capture_into(out, level, info, "builtin", count_jobs(None), timeout=60, progress=False)
            capturing += (out / files.INFO).stat().st_mtime - (out / files.frame_name("rgb", 0)).stat().st_mtime
            shutil.rmtree(out)
        generating = uuct("generate", "uuct70", "--only", ",".join(tenth), "--out", f"{folder}/suite").seconds
        gigabytes = sum(path.stat().st_size for path in Path(folder, "suite").rglob("*")) / 1e9
    share, minutes = capturing / generating, generating * all_frames / frames / 60
    print(f"{len(tenth)} sequences, {frames:,} frames, {gigabytes:.1f} GB.")
    print(f"capture, without start-up: {frames / capturing:.0f} frames/s; generate, with it: {frames / generating:.0f}")
    verdicts = [
        verdict(share >= LEAST_SHARE, f"generate runs at {share:.0%} (at least {LEAST_SHARE:.0%})"),
        verdict(minutes < LONGEST_MINUTES, f"uuct70 would take {minutes:.0f} minutes (extrapolated)"),
    ]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
