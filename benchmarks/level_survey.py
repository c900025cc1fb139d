"""Captures whole levels over many seeds, and measures what docs/benchmarks.md says about them."""

import argparse
import tempfile

import numpy as np

import uuct_sim
from annotation import find_contours, iou, label_frames
from annotation.boxes import as_array


def survey(sequence: uuct_sim.Sequence) -> dict[str, float]:
    boxes, (height, width) = as_array(sequence.boxes()), (sequence.info.height, sequence.info.width)
    contours = [find_contours(sequence.ids(index)) for index in range(len(sequence))]
    labels = label_frames(contours, (height, width), sequence.info.fps, has_ids=False)
    people = sequence.people()
    return {
        "still box IoU": iou(boxes[0], boxes).mean(),
        "contours IoU": iou(as_array([frame.target for frame in labels]), boxes).mean(),
        "clear of edge": np.mean((boxes[:, :2] > 0).all(axis=1) & (boxes[:, 2:] < (width, height)).all(axis=1)),
        "25-120 px": ((people["bottom"] - people["top"]) * 720 / height).between(25, 120).mean(),
    }


def is_open_ground(name: str) -> bool:
    level = uuct_sim.load_level(name)
    return level.place.kind == "none" and not level.unreal.map


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levels", nargs="*", default=list(filter(is_open_ground, uuct_sim.levels())))
    parser.add_argument("--first-seed", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--width", type=int, default=640)
    parser.add_argument("--people", type=int)
    args = parser.parse_args()
    options = {"size": (args.width, args.width * 9 // 16), "people": args.people, "layers": ["seg"], "progress": False}
    for level in args.levels:
        rows, codes = [], []
        for seed in range(args.first_seed, args.first_seed + args.seeds):
            with tempfile.TemporaryDirectory() as folder:
                sequence = uuct_sim.capture(level, folder, seed=seed, **options)
                rows.append(survey(sequence))
                codes += sequence.info.attributes
        print(level, "-", ", ".join(f"{code} {codes.count(code)}/{args.seeds}" for code in sorted(set(codes))))
        for name in rows[0]:
            values = [row[name] for row in rows]
            print(f"  {name:14} mean {np.mean(values):.3f}, from {min(values):.3f} to {max(values):.3f}", flush=True)


if __name__ == "__main__":
    main()
