"""Times the whole `uuct annotate` process beside a plain OpenCV loop on the same files, by turns."""

import statistics
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
from measuring import measure, uuct, verdict

import uuct_sim

FRAMES, ROUNDS = 1800, 3
PERSON_BGR, SCENERY_BGR = (6, 108, 153), (57, 181, 55)
PLAIN_LOOP = """
import sys, pathlib, cv2
low, high = (tuple(map(int, text.split(","))) for text in sys.argv[2:4])
for path in sorted(pathlib.Path(sys.argv[1]).glob("*.png")):
    people = cv2.inRange(cv2.imread(str(path)), low, high)
    contours, _ = cv2.findContours(people, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = [cv2.boundingRect(contour) for contour in contours]
"""


def race(name: str, annotate: list[object], plain: list[object], least_ratio: float) -> bool:
    uuct("annotate", *annotate)  # compiles, if needed
    rounds = [
        (measure(sys.executable, "-c", PLAIN_LOOP, *plain).seconds, uuct("annotate", *annotate).seconds)
        for _ in range(ROUNDS)
    ]
    plain_time, our_time = map(statistics.median, zip(*rounds, strict=True))
    ratio, times = plain_time / our_time, f"plain loop {plain_time:.2f} s, uuct annotate {our_time:.2f} s"
    return verdict(ratio >= least_ratio, f"{name}: {times}, {ratio:.1f}x (at least {least_ratio}x)")


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        sequence = uuct_sim.capture("follow", folder / "sequence", seed=960, people=60, frames=FRAMES, progress=False)
        (folder / "rgb").mkdir()
        colours = np.array([SCENERY_BGR, PERSON_BGR], np.uint8)
        for index in range(FRAMES):
            cv2.imwrite(str(folder / "rgb" / f"{index:06d}.png"), colours[sequence.ids(index).clip(0, 1)])
        bgr, rgb = (",".join(map(str, colour)) for colour in (PERSON_BGR, PERSON_BGR[::-1]))
        verdicts = [
            race("stored sequence", [sequence.path], [sequence.path / "seg", "1,1,1", "255,255,255"], 6),
            race(
                "RGB masks", [folder / "rgb", "--color", rgb, "--out", folder / "labels"], [folder / "rgb", bgr, bgr], 2
            ),
        ]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
