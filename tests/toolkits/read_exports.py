"""Runs in .venv-toolkits: loads an export with its real toolkit, scores the given truth, and prints the findings.

It uses only the loaders that work offline. Usage: read_exports.py FOLDER FUNCTION. FOLDER holds the datasets and
truth.json. The truth comes from the drawing, not from the exports, so an export with the wrong origin scores less.
"""

import json
import sys
from pathlib import Path

import numpy as np

FOLDER = Path(sys.argv[1])
TRUTH = json.loads((FOLDER / "truth.json").read_bytes())  # for each sequence: split, target, people; boxes from 0


def names_in(split):
    return [name for name, truth in TRUTH.items() if truth["split"] == split]


def from_one(box):
    return [box[0] + 1, box[1] + 1, *box[2:]] if box else [0, 0, 0, 0]


def run_and_report(experiment):
    from got10k.trackers import Tracker

    class Oracle(Tracker):
        def init(self, image, box):
            self.boxes = iter(next(sequences)["target"][1:])

        def update(self, image):
            return from_one(next(self.boxes))

    sequences = (TRUTH[name] for name in experiment.dataset.seq_names)
    experiment.plot_curves = lambda *_: None  # slow, and no part of the score
    experiment.run(Oracle("oracle", is_deterministic=True))
    return experiment.report(["oracle"])["oracle"]["seq_wise"]


def got10k():
    from got10k.datasets import GOT10k
    from got10k.experiments import ExperimentGOT10k

    found = {"train": [len(frames) for frames, _, _ in GOT10k(str(FOLDER / "got10k"), "train", return_meta=True)]}
    for split, root in (("test", "got10k"), ("val", "got10k/tuning")):
        scores = run_and_report(ExperimentGOT10k(str(FOLDER / root), "val", f"results/{split}", "reports"))
        found[split] = {name: score["ao"] for name, score in scores.items()}
    return found


def otb():
    from got10k.experiments import ExperimentDTB70

    found = {}
    for split, root in (("test", "otb"), ("val", "otb/val")):
        scores = run_and_report(ExperimentDTB70(str(FOLDER / root), f"results/{split}", "reports"))
        found[split] = {name: [score["success_score"], score["precision_score"]] for name, score in scores.items()}
    return found


def vot():
    from vot.dataset import load_dataset
    from vot.region import Rectangle, Special, calculate_overlap

    found = {}
    for split, root in (("test", "vot"), ("val", "vot/val")):
        for sequence in load_dataset(str(FOLDER / root)):
            pairs = list(zip(sequence.groundtruth(), TRUTH[sequence.name]["target"], strict=True))
            found[f"{split}/{sequence.name}"] = {
                "worst": min(calculate_overlap(theirs, Rectangle(*box), sequence.size) for theirs, box in pairs if box),
                "absent": [index for index, (theirs, _) in enumerate(pairs) if isinstance(theirs, Special)],
                "tagged": [index for index in range(len(sequence)) if "absent" in sequence.tags(index)],
                "last frame": sequence.frame(len(sequence) - 1).image().shape,
            }
    return found


def mot():
    import trackeval

    found = {}
    for split in ("test", "val"):
        for name in names_in(split):
            path = Path(f"tracks/UUCT-{split}/oracle/data/{name}.txt")
            path.parent.mkdir(parents=True, exist_ok=True)
            rows = [
                [frame, person, *from_one(box), 1, -1, -1, -1]
                for frame, people in enumerate(TRUTH[name]["people"], 1)
                for person, box in people.items()
            ]
            path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        places = {"GT_FOLDER": str(FOLDER / "mot"), "TRACKERS_FOLDER": "tracks"}
        data = trackeval.datasets.MotChallenge2DBox(places | {"BENCHMARK": "UUCT", "SPLIT_TO_EVAL": split})
        metrics = [trackeval.metrics.HOTA(), trackeval.metrics.CLEAR(), trackeval.metrics.Identity()]
        results, _ = trackeval.Evaluator({"PLOT_CURVES": False, "LOG_ON_ERROR": None}).evaluate([data], metrics)
        total = results["MotChallenge2DBox"]["oracle"]["COMBINED_SEQ"]["pedestrian"]
        found[split] = [total["HOTA"]["HOTA"].min(), total["CLEAR"]["MOTA"], total["Identity"]["IDF1"]]
    return found


def objects(name, index):
    """The class, box and mask of each person in a frame, and then of their group."""
    from PIL import Image

    ids, truth = np.array(Image.open(FOLDER / f"sequences/{name}/seg/{index + 1:06d}.png")), TRUTH[name]
    people = [(0, box, ids == int(person)) for person, box in truth["people"][index].items()]
    return people + [(1, truth["target"][index], ids > 0)] * bool(people)


def coco():
    from pycocotools import mask as rle
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    found = {}
    for split in ("test", "val"):
        truth, results = COCO(str(FOLDER / f"coco/annotations/instances_{split}.json")), []
        for image in truth.imgs.values():
            for kind, box, mask in objects(image["sequence"], image["frame"] - 1):
                encoded = rle.encode(np.asfortranarray(mask, np.uint8))
                encoded["counts"] = encoded["counts"].decode()
                results.append({"image_id": image["id"], "category_id": kind + 1, "score": 1})
                results[-1] |= {"bbox": box, "segmentation": encoded}
        found[split] = {
            "categories": [category["name"] for category in truth.cats.values()],
            "same counts": [one["segmentation"] for one in truth.anns.values()] == [r["segmentation"] for r in results],
        }
        for kind in ("bbox", "segm"):
            scorer = COCOeval(truth, truth.loadRes(results), kind)
            scorer.evaluate()
            scorer.accumulate()
            scorer.summarize()
            found[split][kind] = scorer.stats[0]
    return found


def supervision():
    import supervision as sv
    from supervision.metrics import MeanAveragePrecision

    def score(dataset, frame_of):
        pairs, same_masks = [], []
        for path, _, theirs in dataset:
            name, number = frame_of(Path(path))
            ours = objects(name, int(number) - 1)
            boxes = sv.xywh_to_xyxy(np.array([box for _, box, _ in ours], float).reshape(-1, 4))
            kinds = np.array([kind for kind, _, _ in ours], int)
            pairs.append((sv.Detections(boxes, class_id=kinds, confidence=np.ones(len(ours))), theirs))
            if theirs.mask is not None:
                same_masks.append(np.array_equal(theirs.mask, [mask for _, _, mask in ours]))
        return {
            "classes": dataset.classes,
            "frames": len(pairs),
            "map": float(MeanAveragePrecision().update(*map(list, zip(*pairs, strict=True))).compute().map50_95),
            "same boxes": all(np.allclose(ours.xyxy, theirs.xyxy, atol=1e-3) for ours, theirs in pairs),
            "same masks": sum(same_masks),
        }

    yolo = [str(FOLDER / "yolo" / name) for name in ("images/test", "labels/test", "data.yaml")]
    coco = [str(FOLDER / "coco" / name) for name in ("images/test", "annotations/instances_test.json")]
    return {
        "yolo": score(sv.DetectionDataset.from_yolo(*yolo), lambda path: path.stem.rsplit("_", 1)),
        "coco": score(sv.DetectionDataset.from_coco(*coco), lambda path: (path.parent.name, path.stem)),
    }


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[2]]()))
