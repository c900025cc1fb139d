"""The stages of training. Each leaves its result under a name made from all that decides it, and is never repeated."""

import json
import shutil
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

import uuct_sim
from uuct_sim.errors import UuctError
from uuct_sim.level.suite import load_suite
from uuct_sim.pipelines.generate import generate
from uuct_sim.pipelines.running import progress_bar
from uuct_sim.randomness import generator
from uuct_sim.storage.clips import digest
from uuct_sim.storage.locking import claimed
from uuct_sim.storage.sequence import PathLike, Sequence
from uuct_sim.trackers.dimp.network import DimpNet
from uuct_sim.trackers.hardware import find_hardware
from uuct_sim.trackers.members.finder import Finder
from uuct_sim.trackers.resnet import RESNET_18, ResNet, load_resnet
from uuct_sim.trackers.training.dimp_lessons import DimpLessons, store_take
from uuct_sim.trackers.training.footage import Shot, read_shots
from uuct_sim.trackers.training.graph_lessons import GraphLessons, observe, plan_takes
from uuct_sim.trackers.training.loop import Course, descend
from uuct_sim.trackers.training.person_lessons import PersonLessons
from uuct_sim.trackers.training.plans import CANDIDATES, PARTS, VAL_FPS, Plan
from uuct_sim.trackers.training.tuning import tune
from uuct_sim.trackers.weights import FORMAT, Weights, cache_folder, named, read_weights, weights_path, write_weights

PEAK_RATES = {"detector": 1e-2, "dimp": 3e-3, "graph": 2e-3}
Made = tuple[dict[str, Tensor], dict[str, Any]]  # tensors and their recipe


class Training:
    def __init__(
        self,
        out: PathLike | None,
        plan: Plan,
        backbone: PathLike | None,
        seed: int,
        device: str,
        jobs: int,
        progress: bool,
    ) -> None:
        self.out = cache_folder() if out is None else Path(out).expanduser()
        self.plan, self.seed, self.jobs, self.progress = plan, seed, jobs, progress
        self.hardware, self.backbone = find_hardware(device), str(backbone or RESNET_18)
        if Path(self.backbone).expanduser().exists():  # so that tracking finds it from any folder
            self.backbone = str(Path(self.backbone).expanduser().resolve())

    def finish(self, tracker: str) -> Path:
        path, threads = weights_path(self.out, tracker), torch.get_num_threads()
        if path.exists():
            read_weights(path)  # a file that is not ours is refused now, and left alone
        keys = [self._key(part) for part in PARTS[tracker]], self._video_key("val"), CANDIDATES[tracker]
        torch.set_num_threads(self.jobs)
        try:
            tuned = self._once(f"tuned-{tracker}", _digest(keys), lambda folder: self._tune(tracker, folder))
        finally:
            torch.set_num_threads(threads)
        write_weights(path, tuned.tensors, tuned.recipe | self._backbone_place(tracker))
        return path

    def _backbone_place(self, tracker: str) -> dict[str, str]:
        """It decides nothing, since the same ResNet may be in another place next time."""
        return {"backbone": self.backbone} if "dimp" in PARTS[tracker] else {}

    def _once(self, name: str, key: str, make: Callable[[Path], Made]) -> Weights:
        """`make` has a folder for its work, which lasts until it succeeds."""
        folder = self.out / "training" / f"{name}-{key}"
        path = folder.with_suffix(".safetensors")
        if not path.exists():
            with claimed(folder), torch.random.fork_rng([]):
                torch.default_generator.manual_seed(self.seed)
                write_weights(path, *make(folder))
            shutil.rmtree(folder, ignore_errors=True)
        return read_weights(path)

    def _key(self, part: str) -> str:
        sizes = {key: value for key, value in self.plan._asdict().items() if key.startswith(part)}
        needs = [self.resnet.digest] if part == "dimp" else []
        needs += [self._key("detector"), self._key("dimp")] if part == "graph" else []
        return _digest([FORMAT, self.seed, self._video_key("train"), sizes, needs])

    def _video_options(self, suite: str) -> dict[str, Any]:
        most, fps = (self.plan.val_clips, VAL_FPS) if suite == "val" else (self.plan.train_clips, self.plan.train_fps)
        names = list(load_suite(suite).levels)
        chosen = [names[index] for index in np.linspace(0, len(names) - 1, min(most, len(names))).astype(int)]
        return {"only": chosen, "overrides": {"camera.fps": fps, "duration": self.plan.seconds}, "layers": "rgb"}

    def _video_key(self, suite: str) -> str:
        return _digest([uuct_sim.__version__, uuct_sim.suites()[suite], self._video_options(suite)])

    def _video(self, suite: str) -> list[Sequence]:
        folder = self.out / "training" / f"{suite}-{self._video_key(suite)}"
        return generate(suite, folder, jobs=self.jobs, progress=self.progress, **self._video_options(suite))

    @cached_property
    def resnet(self) -> ResNet:
        return load_resnet(self.backbone, *self.hardware)

    @cached_property
    def clips(self) -> list[list[Shot]]:
        clips = [shots for shots in map(read_shots, self._video("train")) if shots]
        if not clips:
            raise UuctError("The training video never shows its crowd. Raise seconds or train_clips.")
        return clips

    def part(self, name: str) -> Weights:
        makers = {"detector": self._detector, "dimp": self._dimp, "graph": self._graph}
        return self._once(name, self._key(name), makers[name])

    def _teach(self, name: str, lessons: Any, network: nn.Module, folder: Path) -> Made:
        steps = self.plan._asdict()[f"{name}_steps"]
        course = Course(name, steps, PEAK_RATES[name], self.seed, folder, self.progress)
        loss = descend(lessons.to(self.hardware.device), lessons.losses, course)
        trained_on = {"last_loss": loss, "device": self.hardware.device, "dtype": self.hardware.dtype}
        return named(name, network.state_dict()), {name: trained_on}

    def _detector(self, folder: Path) -> Made:
        lessons = PersonLessons(self.clips, self.hardware)
        return self._teach("detector", lessons, lessons.detector, folder)

    def _dimp(self, folder: Path) -> Made:
        takes = [(number, altered) for number in range(len(self.clips)) for altered in (False, True)]
        paths, count = [folder / f"take-{index}.npy" for index in range(len(takes))], -(-self.plan.dimp_crops // 2)
        with progress_bar("features", count * len(takes), self.progress) as bar:
            for path, (number, altered) in zip(paths, takes, strict=True):
                if not path.exists():
                    store_take(path, self.clips[number], count, altered, self.resnet, generator(self.seed, path.name))
                bar.update(count)
        lessons = DimpLessons(paths, self.hardware)
        tensors, recipe = self._teach("dimp", lessons, lessons.network, folder)
        return tensors, recipe | {"backbone_digest": self.resnet.digest, "channels": lessons.channels}

    def _graph(self, folder: Path) -> Made:
        trained, finder = self.part("dimp"), Finder(self.part("detector"), self.hardware)
        dimp = trained.fill("dimp", DimpNet(*trained.recipe["channels"])).to(self.hardware.device)
        random, takes = generator(self.seed, "graph crops"), []
        planned = [take for shots in self.clips for take in plan_takes(shots, self.plan.graph_crops, random)]
        with progress_bar("people", sum(map(len, planned)), self.progress) as bar:
            for take in planned:
                takes.append([observe(glimpse, self.resnet, dimp, finder, random) for glimpse in take])
                bar.update(len(take))
        lessons = GraphLessons(takes, dimp)
        return self._teach("graph", lessons, lessons.pooling, folder)

    def _tune(self, tracker: str, folder: Path) -> Made:
        parts = [self.part(name) for name in PARTS[tracker]]
        tensors = {key: value for part in parts for key, value in part.tensors.items()}
        recipe = {key: value for part in parts for key, value in part.recipe.items()}
        recipe |= {"tracker": tracker, "plan": self.plan._asdict(), "seed": self.seed, "settings": {}}
        recipe |= {"versions": {"uuct-sim": uuct_sim.__version__, "torch": str(torch.__version__)}}
        recipe |= self._backbone_place(tracker)
        write_weights(draft := weights_path(folder, tracker), tensors, recipe)
        options, val = {"weights": str(draft), "device": self.hardware.device}, self._video("val")[0].path.parent
        settings, trials = tune(tracker, options, val, folder, self.jobs, self.progress)
        return tensors, recipe | {"settings": settings, "val_auc": trials}


def _digest(deciding: Any) -> str:
    return digest(json.dumps(deciding).encode())[:10]
