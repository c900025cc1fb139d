"""Drone crowd-tracking datasets with exact group boxes. Each `uuct` command is one function here."""

from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from uuct_sim.errors import UuctError
from uuct_sim.garbage import rare_collections
from uuct_sim.kernel_cache import ensure_kernel_cache

if TYPE_CHECKING:
    from uuct_sim.evaluation import evaluate
    from uuct_sim.exporters import export
    from uuct_sim.level import Level, levels, load_level, suites
    from uuct_sim.pipelines.annotate import Labels, annotate
    from uuct_sim.pipelines.capture import capture
    from uuct_sim.pipelines.check import Fault, check
    from uuct_sim.pipelines.generate import generate, plan
    from uuct_sim.pipelines.importing import import_recording
    from uuct_sim.pipelines.overlap import overlap_report
    from uuct_sim.pipelines.stream import LabelledFrame, stream
    from uuct_sim.pipelines.unreal import doctor, settings
    from uuct_sim.reports.previews import preview
    from uuct_sim.reports.site import report
    from uuct_sim.server import Server, serve
    from uuct_sim.storage.sequence import Sequence
    from uuct_sim.trackers import track
    from uuct_sim.trackers.training import train

__version__ = "0.4.0"
__all__ = [
    "Fault",
    "LabelledFrame",
    "Labels",
    "Level",
    "Sequence",
    "Server",
    "UuctError",
    "annotate",
    "capture",
    "check",
    "doctor",
    "evaluate",
    "export",
    "generate",
    "import_recording",
    "levels",
    "load_level",
    "overlap_report",
    "plan",
    "preview",
    "report",
    "serve",
    "settings",
    "stream",
    "suites",
    "track",
    "train",
]

# Imported on first use, so that `uuct --help` does not wait for numba and OpenCV.
_HOMES = {
    "Fault": "pipelines.check",
    "LabelledFrame": "pipelines.stream",
    "Labels": "pipelines.annotate",
    "Level": "level",
    "Sequence": "storage.sequence",
    "Server": "server",
    "annotate": "pipelines.annotate",
    "capture": "pipelines.capture",
    "check": "pipelines.check",
    "doctor": "pipelines.unreal",
    "evaluate": "evaluation",
    "export": "exporters",
    "generate": "pipelines.generate",
    "import_recording": "pipelines.importing",
    "levels": "level",
    "load_level": "level",
    "overlap_report": "pipelines.overlap",
    "plan": "pipelines.generate",
    "preview": "reports.previews",
    "report": "reports.site",
    "serve": "server",
    "settings": "pipelines.unreal",
    "stream": "pipelines.stream",
    "suites": "level",
    "track": "trackers",
    "train": "trackers.training",
}

with suppress(UuctError):  # in an import it would be a traceback
    ensure_kernel_cache()


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'uuct_sim' has no attribute {name!r}")
        with rare_collections():
            return getattr(import_module(f"uuct_sim.{_HOMES[name]}"), name)
