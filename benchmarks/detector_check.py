"""A sanity check that people look like people and that their boxes are where they are. It is no proof of realism.

facebook/detr-resnet-50, trained on COCO's photographs, looks for people in twelve captured stills.
docs/benchmarks.md has the method.
"""

import math
import re
import sys
import tempfile

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from measuring import verdict
from safetensors.torch import load_file
from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig

import uuct_sim
from annotation import iou
from uuct_sim.trackers.resnet import DEVIATION, MEAN

MODEL, PERSON = "facebook/detr-resnet-50", 1
WIDTH, HEIGHT, SEEDS = 640, 480, range(100, 112)
SHORTEST, TALLEST, LEAST_AP = 60, 150, 0.9
# The checkpoint names its backbone as timm does. These give the same tensors the names of transformers' own ResNet.
RENAMES = (
    (r"model\.conv1\.", "model.embedder.embedder.convolution."),
    (r"model\.bn1\.", "model.embedder.embedder.normalization."),
    (r"model\.layer(\d)\.", lambda match: f"model.encoder.stages.{int(match[1]) - 1}.layers."),
    (r"\.conv(\d)\.", lambda match: f".layer.{int(match[1]) - 1}.convolution."),
    (r"\.bn(\d)\.", lambda match: f".layer.{int(match[1]) - 1}.normalization."),
    (r"\.downsample\.0\.", ".shortcut.convolution."),
    (r"\.downsample\.1\.", ".shortcut.normalization."),
)


def load_detector() -> torch.nn.Module:
    tensors = {}
    for name, tensor in load_file(hf_hub_download(MODEL, "model.safetensors")).items():
        for pattern, replacement in RENAMES * ("backbone" in name):
            name = re.sub(pattern, replacement, name)
        tensors[name] = tensor
    config = DetrConfig(backbone_config=ResNetConfig(out_features=["stage4"]), num_labels=91)
    detector, report = DetrForObjectDetection.from_pretrained(
        None, config=config, state_dict=tensors, output_loading_info=True
    )
    if report["missing_keys"]:
        sys.exit(f"The weights did not all load: {sorted(report['missing_keys'])[:3]}")
    return detector.eval()


def capture_scene(number: int, folder: str) -> uuct_sim.Sequence:
    pitch, distance = (30, 40, 50, 60)[number // 3], (14, 16, 18)[number % 3]
    back, up = distance * math.cos(math.radians(pitch)), distance * math.sin(math.radians(pitch)) + 0.9
    overrides = {
        "camera.fov": 35.3,
        "ground.kind": "promenade",
        "light.overcast": float(number % 4 == 3),
        "crowd": {"people": 12, "spacing": 1.5, "timeline": [{"at": 0, "do": "wander", "room": 4}]},
        "uav": {"mode": "fixed", "position": {"x": -back, "y": 0}, "altitude": up, "pitch": pitch},
    }
    options = {"seed": SEEDS[number], "frames": 1, "size": (WIDTH, HEIGHT), "overrides": overrides, "progress": False}
    return uuct_sim.capture("wander", f"{folder}/{number}", **options)


@torch.no_grad()
def detect(detector: torch.nn.Module, rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every query's score as a person, and its box."""
    pixels = torch.tensor((rgb / 255 - MEAN) / DEVIATION, dtype=torch.float32).permute(2, 0, 1)
    found = detector(pixel_values=pixels[None])
    middles, sizes = np.split(found.pred_boxes[0].numpy() * [WIDTH, HEIGHT, WIDTH, HEIGHT], 2, axis=1)
    return found.logits[0].softmax(-1)[:, PERSON].numpy(), np.hstack([middles - sizes / 2, middles + sizes / 2])


def match(sequence: uuct_sim.Sequence, scores: np.ndarray, boxes: np.ndarray) -> tuple[list[tuple[float, bool]], int]:
    """Each detection's score and whether it is right, less those of people who do not count; and how many count."""
    people = sequence.extents().dropna()
    truths = people[["left", "top", "right", "bottom"]].to_numpy()
    counts = ((people["truncated"] == 0) & (people["bottom"] - people["top"]).between(SHORTEST, TALLEST)).to_numpy()
    free, verdicts = np.ones(len(truths), bool), []
    for index in np.argsort(-scores):
        overlaps = iou(boxes[index], truths) * free
        best = overlaps.argmax()
        is_right = overlaps[best] >= 0.5
        free[best] &= not is_right
        if counts[best] or not is_right:
            verdicts.append((scores[index], is_right))
    return verdicts, int(counts.sum())


def average_precision(scenes: list[tuple[list[tuple[float, bool]], int]]) -> float:
    right = np.array([hit for _, hit in sorted((one for verdicts, _ in scenes for one in verdicts), reverse=True)])
    precisions = np.cumsum(right) / np.arange(1, len(right) + 1)
    return np.maximum.accumulate(precisions[::-1])[::-1][right].sum() / sum(people for _, people in scenes)


def main() -> None:
    detector, scenes, rng = load_detector(), [], np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(len(SEEDS)):
            sequence = capture_scene(number, folder)
            scenes.append(match(sequence, *detect(detector, sequence.rgb(0))))
    resampled = [average_precision([scenes[n] for n in draw]) for draw in rng.integers(12, size=(500, 12))]
    score, (low, high) = average_precision(scenes), np.percentile(resampled, [2.5, 97.5])
    found = f"AP50 {score:.3f} ({low:.3f} to {high:.3f}) on {sum(people for _, people in scenes)} people"
    sys.exit(not verdict(score >= LEAST_AP, f"{found} (at least {LEAST_AP})"))


if __name__ == "__main__":
    main()
