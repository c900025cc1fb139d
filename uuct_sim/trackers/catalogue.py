"""Turns a tracker's name into a tracker."""

import inspect
import sys
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from uuct_sim.errors import UuctError, suggest
from uuct_sim.trackers.interface import Tracker

# Named rather than imported, so that only the tracker that needs torch loads it.
BUILT_IN: dict[str, tuple[str, dict[str, Any]]] = {
    "static": ("baselines:Static", {}),
    "centred": ("baselines:Centred", {}),
    "kcf": ("baselines:OpenCv", {"method": "KCF"}),
    "csrt": ("baselines:OpenCv", {"method": "CSRT"}),
    "mosse": ("baselines:OpenCv", {"method": "MOSSE"}),
    "mil": ("baselines:OpenCv", {"method": "MIL"}),
    "spcf": ("spcf:Spcf", {}),
    "spcf-no-cooperation": ("spcf:Spcf", {"cooperation": 0}),
    "spcf-no-purification": ("spcf:Spcf", {"purification": "none"}),
    "spcf-neither": ("spcf:Spcf", {"cooperation": 0, "purification": "none"}),
    "spcf-deep": ("spcf.deep:DeepSpcf", {}),
    "dimp-untrained": ("dimp.tracker:UntrainedDimp", {}),
    "dimp": ("dimp.tracker:Dimp", {}),
    "hymp": ("hymp.tracker:Hymp", {}),
    "hymp-snapped": ("hymp.tracker:SnappedHymp", {}),
    "members": ("members.tracker:Members", {}),
}
EXTRA = ("torch", "safetensors", "huggingface_hub")


@dataclass(frozen=True)
class Recipe:
    """How to make a tracker, in any process."""

    name: str  # of its folder of results
    source: Any  # "module:Class", a class, or a tracker
    options: dict[str, Any]
    folder: Path | None = None  # where to look first for the module

    def make(self) -> Tracker:
        source = self._import() if isinstance(self.source, str) else self.source
        if _is_tracker(source) and not inspect.isclass(source):
            if self.options:
                raise UuctError(f"{self.name} is a tracker already made, so it takes no settings. Give its class.")
            return source
        self._check_options(source)
        if not _is_tracker(tracker := source(**self.options)):
            raise UuctError(f"{self.name} is not a tracker. It needs init(image, box) and update(image).")
        return tracker

    def _import(self) -> Any:
        module_name, _, attribute = self.source.partition(":")
        if self.folder and str(self.folder) not in sys.path:
            sys.path.insert(0, str(self.folder))
        try:
            module = import_module(module_name)
        except ModuleNotFoundError as error:
            if self.folder is None and error.name in EXTRA:
                raise UuctError(f'{self.name} needs {error.name}. In a clone: pip install ".[trackers]"') from None
            if f"{module_name}.".startswith(f"{error.name}."):
                raise UuctError(f"There is no module {module_name} in {self.folder}, nor one installed.") from None
            raise
        try:
            return reduce(getattr, attribute.split("."), module)
        except AttributeError:
            classes = [name for name, value in vars(module).items() if _is_tracker(value)]
            hint = suggest(attribute, classes) if classes else "Nothing in it has init and update."
            raise UuctError(f"{module.__file__} has no {attribute}. {hint}") from None

    def _check_options(self, source: Any) -> None:
        signature = inspect.signature(source)
        try:
            signature.bind(**self.options)
        except TypeError as error:
            takes = ", ".join(signature.parameters) or "nothing"
            raise UuctError(f"{self.name} cannot be made: {error}. With --set KEY=VALUE it takes {takes}.") from None


def _is_tracker(thing: Any) -> bool:
    return all(callable(getattr(thing, method, None)) for method in ("init", "update"))


def find_recipe(tracker: Any, options: dict[str, Any]) -> Recipe:
    if not isinstance(tracker, str):
        if not _is_tracker(tracker):
            raise UuctError(f"{tracker!r} is not a tracker. Give a name, or a class with init and update.")
        return Recipe((tracker if inspect.isclass(tracker) else type(tracker)).__name__, tracker, options)
    if tracker.lower() in BUILT_IN:
        source, fixed = BUILT_IN[tracker.lower()]
        return Recipe(tracker.lower(), f"uuct_sim.trackers.{source}", fixed | options)
    module, _, attribute = tracker.rpartition(":")
    if not (module and attribute):
        hint = "" if "." in tracker else f"{suggest(tracker, BUILT_IN)} "
        raise UuctError(f"No tracker is named '{tracker}'. {hint}For your own, give MODULE:CLASS or FILE.py:CLASS.")
    if module.endswith(".py"):
        return Recipe(attribute, f"{Path(module).stem}:{attribute}", options, Path(module).absolute().parent)
    return Recipe(attribute, tracker, options, Path.cwd())
