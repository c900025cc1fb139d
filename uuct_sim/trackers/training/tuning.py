"""Chooses a tracker's settings by tracking `val`, one setting at a time."""

import json
import logging
from pathlib import Path
from typing import Any

from uuct_sim.errors import UuctError
from uuct_sim.evaluation import evaluate
from uuct_sim.storage import files
from uuct_sim.trackers.running import track
from uuct_sim.trackers.training.plans import CANDIDATES, VAL_FPS

log = logging.getLogger(__name__)


def tune(
    tracker: str, options: dict[str, Any], val: Path, folder: Path, jobs: int, progress: bool
) -> tuple[dict[str, Any], dict[str, float]]:
    """The best settings, and the AUC of every trial. `options` go to the tracker each time."""
    record = folder / "trials.json"
    trials = json.loads(record.read_text("utf-8")) if record.exists() else {}

    def auc(settings: dict[str, Any]) -> float:
        name = " ".join(f"{key}={value}" for key, value in settings.items())
        if name not in trials:
            given = options | settings | {"fps": VAL_FPS}
            run = track(
                val, folder, tracker=tracker, name=name, options=given, again=True, jobs=jobs, progress=progress
            )
            for clip, failure in run.failures.items():
                raise UuctError(f"{tracker} failed on {clip}, {failure}. Mend the cause, and run the same command.")
            trials[name] = evaluate(val, folder, trackers=[name]).score(name).value
            log.info(f"{tracker} with {name}: AUC {trials[name]:.3f} on val")
            with files.replacing(record) as draft:
                draft.write_text(json.dumps(trials), "utf-8")
        return trials[name]

    best = {key: values[0] for key, values in CANDIDATES[tracker].items()}
    for key, values in CANDIDATES[tracker].items():
        best = max((best | {key: value} for value in values), key=auc)
    return best, trials
