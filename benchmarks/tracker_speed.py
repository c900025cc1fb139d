"""Times `spcf` on one core, and the whole `uuct evaluate` process on as many frames as the UUCT paper's dataset has."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import uuct, verdict

import uuct_sim

LEVELS, FRAMES, LEAST_FPS = ("follow", "scale-change", "split-merge"), 400, 30
SEQUENCES, SCORED_FRAMES, MOST_SECONDS = 70, 161_600, 2


def time_spcf(folder: Path) -> bool:
    data, results = folder / "data", folder / "results"
    for level in LEVELS:
        uuct_sim.capture(level, data / level, seed=2000, frames=FRAMES, layers="rgb,seg", progress=False)
    whole = len(LEVELS) * FRAMES / uuct("track", data, "--tracker=spcf", "--out", results, "--jobs=1").seconds
    scores = uuct_sim.evaluate(data, results).trackers["spcf"]
    return verdict(
        whole >= LEAST_FPS and not scores.failures,
        f"spcf at 1280x720 on one core: {whole:.0f} frames/s with start-up and decoding (at least {LEAST_FPS}); "
        f"inside the tracker {scores.fps:.0f} frames/s, and {scores.cpu_fps:.0f} a CPU second",
    )


def time_scoring(folder: Path) -> bool:
    random = np.random.default_rng(0)
    (folder / "results/noisy").mkdir(parents=True)
    for index, truth in enumerate(np.array_split(random.integers(50, 500, (SCORED_FRAMES, 4)), SEQUENCES)):
        found = np.vstack([truth[:1], random.normal(truth[1:], 10)])
        truth[1::50] = 0
        (folder / f"data/{index}").mkdir(parents=True)
        np.savetxt(folder / f"data/{index}/groundtruth_rect.txt", truth, "%d", ",")
        np.savetxt(folder / f"results/noisy/{index}.txt", found, "%.3f", ",")
    command = ["evaluate", folder / "data", "--results", folder / "results", "--json", folder / "scores.json"]
    taken = float(np.median([uuct(*command).seconds for _ in range(3)]))
    return verdict(
        taken < MOST_SECONDS, f"{SCORED_FRAMES:,} frames scored in {taken:.2f} s with start-up (under {MOST_SECONDS})"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        verdicts = [time_spcf(Path(temporary) / "spcf"), time_scoring(Path(temporary) / "scoring")]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
