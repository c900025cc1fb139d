"""Makes the whole of uuct70's masks, checks them, and holds the measured attributes against the paper's Table II."""

import argparse
import sys
import tempfile
from collections import Counter

import numpy as np
from measuring import verdict

import uuct_sim
from annotation import iou
from annotation.boxes import as_array

PAPER = {"CSMO": 21, "CSDOV": 21, "SUMC": 15, "MUMC": 55, "CSSRM": 14, "JCM": 36, "SV": 45}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width", type=int, default=480)
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        size = args.width, args.width * 9 // 16
        sequences = uuct_sim.generate("uuct70", folder, size=size, layers="seg", jobs=args.jobs)
        counts = dict(Counter(code for sequence in sequences for code in sequence.info.attributes))
        tracks = [as_array(sequence.boxes()) for sequence in sequences]
        print("Measured:", counts)
        print("Frames without the target:", sum(int((boxes[:, 2] == 0).sum()) for boxes in tracks))
        print(f"The first box held still: mean IoU {np.mean([iou(boxes[0], boxes).mean() for boxes in tracks]):.3f}")
        faults = uuct_sim.check(folder, jobs=args.jobs)
    verdicts = [
        verdict(counts == PAPER, "the attribute counts are the paper's"),
        verdict(not faults, f"uuct check found {len(faults)} faults"),
    ]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
