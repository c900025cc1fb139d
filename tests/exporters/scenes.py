"""Small sequences drawn pixel by pixel, whose true boxes are known without asking the annotator."""

import shutil

import numpy as np

import uuct_sim
from uuct_sim.storage import files, images
from uuct_sim.storage.info import SequenceInfo, write_info

WIDTH, HEIGHT = 96, 64
FORMATS = ["uuct", "got10k", "otb", "vot", "pysot", "mot", "coco", "yolo"]
# The top left of a pair of people. They visit all four edges, shrink to the last column, and leave for a while.
ROUTE = [(20, 20), (10, 10), (0, 5), (0, 0), (8, 0), (40, 20), (86, 30), (95, 30), None, None, None, (86, 54), (70, 54)]
TARGET = [place and [*place, min(10, WIDTH - place[0]), 10] for place in ROUTE]  # x, y, w, h from 0


def export(path, out, **options):
    return uuct_sim.export(path, out, progress=False, **options)


def pair_at(place):
    ids = np.zeros((HEIGHT, WIDTH), np.uint8)
    if place:
        x, y = place
        ids[y : y + 10, x : x + 4] = 1
        ids[y + 2 : y + 10, x + 6 : x + 10] = 2
        ids[y + 4 : y + 6, x + 1 : x + 3] = 0  # a hole
    return ids


def draw(folder, masks, **facts):
    """A finished sequence with these masks."""
    height, width = masks[0].shape
    for layer in ("img", "seg"):
        (folder / layer).mkdir(parents=True)
    for index, ids in enumerate(masks):
        colour = np.dstack([np.full(ids.shape, index % 256, np.uint8), *[(ids > 0) * np.uint8(255)] * 2])
        (folder / files.frame_name("rgb", index)).write_bytes(images.encode_colour(colour))
        (folder / files.frame_name("seg", index)).write_bytes(images.encode_ids(ids))
    usual = {
        "complete": True,
        "fps": 2,
        "intrinsics": None,
        "layers": ["rgb", "seg"],
        "segmentation": "each",
        "positions": "none",
        "has_camera": False,
        "simulator": "builtin",
        "seed": 0,
        "versions": {"uuct-sim": "0.1.0"},
        "level": {"name": "drawn"},
        "people": [],
    }
    write_info(folder, SequenceInfo(frames=len(masks), width=width, height=height, **usual | facts))
    uuct_sim.annotate(folder, jobs=1, progress=False)
    return uuct_sim.Sequence(folder)


def draw_route(folder, route=ROUTE, **facts):
    masks = list(map(pair_at, route))
    return draw(folder, [ids.clip(0, 1) for ids in masks] if facts.get("segmentation") == "shared" else masks, **facts)


def twin(sequence, folder, **facts):
    """A copy with other facts."""
    shutil.copytree(sequence.path, folder)
    write_info(folder, sequence.info.model_copy(update=facts))
    return uuct_sim.Sequence(folder)
