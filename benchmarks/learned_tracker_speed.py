"""Times the trackers that need torch, on one core. Train them first; `uuct train hymp --quick` and so on will do."""

import sys
import tempfile
from pathlib import Path

from measuring import uuct, verdict

import uuct_sim

LEVELS, LEAST_FPS = ("split-merge", "plaza"), 30
FRAMES = {"members": 500, "dimp-untrained": 100, "dimp": 100, "hymp": 100}


def time_tracker(tracker: str, folder: Path) -> bool:
    data, results, frames = folder / f"data-{FRAMES[tracker]}", folder / tracker, FRAMES[tracker]
    for level in LEVELS:
        uuct_sim.capture(level, data / level, seed=2000, frames=frames, layers="rgb", progress=False)
    whole = len(LEVELS) * frames / uuct("track", data, "--tracker", tracker, "--out", results, "--jobs=1").seconds
    scores = uuct_sim.evaluate(data, results).trackers[tracker]
    text = f"{tracker} at 1280x720 on one core: {scores.fps:.0f} frames/s, and {scores.cpu_fps:.0f} a CPU second"
    if tracker != "members":
        print("       ", text, flush=True)
        return not scores.failures
    text += f"; {whole:.0f} frames/s with start-up and decoding (at least {LEAST_FPS})"
    return verdict(whole >= LEAST_FPS and not scores.failures, text)


def main() -> None:
    from uuct_sim.trackers.weights import trained_weights

    try:
        for tracker in ("members", "dimp", "hymp"):
            trained_weights(tracker, None)
    except uuct_sim.UuctError as error:
        sys.exit(str(error))
    with tempfile.TemporaryDirectory() as temporary:
        verdicts = [time_tracker(tracker, Path(temporary)) for tracker in FRAMES]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
