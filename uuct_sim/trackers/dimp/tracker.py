"""DiMP's online loop, without and with its trained parts."""

from typing import NamedTuple

import numpy as np
import torch
from PIL.Image import Image
from torch import Tensor

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError, suggest
from uuct_sim.randomness import generator
from uuct_sim.storage.info import HIGHEST_FPS, USUAL_FPS
from uuct_sim.trackers.dimp.crops import Crop, vary
from uuct_sim.trackers.dimp.iou_net import Stages, best_of, candidates
from uuct_sim.trackers.dimp.memory import RATES, SCHEDULES
from uuct_sim.trackers.dimp.network import DimpNet
from uuct_sim.trackers.dimp.optimiser import TAPS, Optimiser, correlate, normalise
from uuct_sim.trackers.dimp.peaks import Verdict
from uuct_sim.trackers.hardware import find_hardware, to_array
from uuct_sim.trackers.interface import from_centre, to_centre
from uuct_sim.trackers.layers import fold_norms
from uuct_sim.trackers.patches import Pyramid
from uuct_sim.trackers.resnet import RESNET_18, load_resnet
from uuct_sim.trackers.weights import checked_setting, trained_weights

FIRST_STEPS = 10
KEPT_INSIDE = 0.2  # of the box's width and height
SMALLEST_SIDE = 4  # pixels


class View(NamedTuple):
    """What was seen of one frame."""

    frame: Pyramid
    crop: Crop
    stages: Stages


class UntrainedDimp:
    """The optimiser alone, from a filter of zeros, on the ResNet's own features. The box keeps its first size."""

    def __init__(
        self,
        backbone: str = RESNET_18,
        device: str = "cpu",
        dtype: str = "auto",
        threshold: float = 0.25,
        schedule: str = "dimp",
        fps: float = USUAL_FPS,
    ) -> None:
        if schedule not in list(SCHEDULES):
            raise UuctError(f"No schedule is named '{schedule}'. {suggest(str(schedule), SCHEDULES)}")
        self.schedule, self.threshold = SCHEDULES[schedule], checked_setting("threshold", threshold)
        # Memory and size are paced in frames, so a frame of slower video counts as several.
        self.repeats = max(round(USUAL_FPS / max(checked_setting("fps", fps, HIGHEST_FPS), 1)), 1)
        self.hardware = find_hardware(device, dtype)
        self.resnet = load_resnet(str(backbone), *self.hardware)
        self.optimiser = Optimiser().to(device)
        self.fingerprint = f"{self.resnet.digest} {self.hardware.dtype}"

    @torch.no_grad()
    def init(self, image: Image, box: Array) -> None:
        self.random, self.frames_seen = generator(0, "dimp"), 0
        self.box = np.concatenate([to_centre(box), np.maximum(box[2:], SMALLEST_SIDE)])
        frame, variations = Pyramid(np.asarray(image)), self.schedule.variations
        images, boxes = zip(*(vary(frame, self.box, one, self.random) for one in variations), strict=True)
        stages, targets = self._stages(np.stack(images)), self.hardware.tensor(np.stack(boxes))
        features, dropouts = self.features(stages), np.array([[one.dropout] for one in variations])
        kept = (self.random.random(features.shape[:2]) >= dropouts) / (1 - dropouts)
        features = features * self.hardware.tensor(kept)[..., None, None]
        self.memory = self.schedule.memory(features, targets[:, :2], self.schedule.keep_first)
        self.filter = self.start(View(frame, Crop.around(self.box), (stages[0][:1], stages[1][:1])), features, targets)
        self.learn(FIRST_STEPS)

    @torch.no_grad()
    def update(self, image: Image) -> Array:
        self.frames_seen += self.repeats
        frame, crop = Pyramid(np.asarray(image)), Crop.around(self.box)
        view = View(frame, crop, self._stages(crop.cut(frame)[None]))
        features, size = self.features(view.stages), self.box[2:] / crop.step
        place, verdict = self.locate(view, features, size)
        if verdict is not Verdict.LOST:
            self.box = keep_inside(crop.to_frame(self.refine(view, np.concatenate([place, size]))), image.size)
        if verdict in RATES and (steps := self.remember(view, features[0], verdict)):
            self.learn(steps)
        return from_centre(self.box[:2], self.box[2:])

    def _stages(self, images: Array) -> Stages:
        _, fine, coarse = self.resnet.stages(images, 3)
        return fine.float(), coarse.float()

    def features(self, stages: Stages) -> Tensor:
        return normalise((stages[1] - stages[1].mean((2, 3), keepdim=True)).contiguous())

    def start(self, view: View, features: Tensor, boxes: Tensor) -> Tensor:
        """The filter before any step."""
        return features.new_zeros(1, features.shape[1], TAPS, TAPS)

    def locate(self, view: View, features: Tensor, size: Array) -> tuple[Array, Verdict]:
        """Where the target is in the crop, by the filter's scores."""
        return self.schedule.read(to_array(correlate(features[None], self.locator))[0, 0], size, self.threshold)

    def refine(self, view: View, box: Array) -> Array:
        return box

    def remember(self, view: View, features: Tensor, verdict: Verdict) -> int:
        """Returns how many steps the filter is now due."""
        centre, steps = self.hardware.tensor(view.crop.from_frame(self.box)[:2]), 0
        for frame in range(self.frames_seen - self.repeats + 1, self.frames_seen + 1):
            self.memory.add(features, centre, verdict)
            steps += self.memory.steps_due(frame, verdict)
        return steps

    def learn(self, steps: int) -> None:
        """Also sets `locator`, the filter that scores the frames to come."""
        self.locator = self.filter = self.optimiser(self.filter, self.memory.samples(), steps)[-1]


class Dimp(UntrainedDimp):
    NAME = "dimp"

    def __init__(
        self,
        weights: str | None = None,
        backbone: str | None = None,
        device: str = "cpu",
        dtype: str = "auto",
        threshold: float | None = None,
        size_rate: float | None = None,
        schedule: str | None = None,
        fps: float = USUAL_FPS,
    ) -> None:
        """What is not given is as training chose it."""
        self.weights = trained = trained_weights(self.NAME, weights)
        backbone, threshold = backbone or trained.recipe["backbone"], trained.setting("threshold", threshold)
        schedule = schedule or trained.recipe["settings"].get("schedule", self.NAME)
        super().__init__(backbone, device, dtype, threshold, schedule, fps)
        if self.resnet.digest != trained.recipe["backbone_digest"]:
            raise UuctError(
                f"{trained.path} was trained on another ResNet than {backbone} now holds. "
                "Give that one with --set backbone=FOLDER, or train again."
            )
        self.size_rate = 1 - (1 - trained.setting("size_rate", size_rate)) ** self.repeats
        self.network = trained.fill("dimp", DimpNet(*trained.recipe["channels"]))
        fold_norms(self.network)
        self.optimiser = self.network.to(device).optimiser
        self.fingerprint += f" {trained.digest}"

    def features(self, stages: Stages) -> Tensor:
        return self.network.features(stages[1])

    def start(self, view: View, features: Tensor, boxes: Tensor) -> Tensor:
        self.modulation = self.network.iou.modulation(self.network.iou.reference_maps(view.stages), boxes[:1])
        return self.network.first_filters(features[None], boxes[None])

    def refine(self, view: View, box: Array) -> Array:
        """The centre is IoU-Net's. The size goes only `size_rate` of the way, since IoU-Net's wavers."""
        iou, starts = self.network.iou, self.hardware.tensor(candidates(box, self.random))
        boxes, outputs = iou.climb(iou.test_maps(view.stages), self.modulation, starts)
        best = best_of(to_array(boxes), to_array(outputs), self.schedule.averaged_boxes)
        return box if best is None else np.concatenate([best[:2], box[2:] + self.size_rate * (best[2:] - box[2:])])


def keep_inside(box: Array, image_size: tuple[int, int]) -> Array:
    size = box[2:].clip(SMALLEST_SIDE, np.maximum(image_size, SMALLEST_SIDE))
    overhang = (0.5 - KEPT_INSIDE) * size
    return np.concatenate([box[:2].clip(-overhang, image_size + overhang), size])
