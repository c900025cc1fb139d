"""Exports sequences as a dataset. To add a format, subclass `base.Format` in a file of its own and list it here."""

import logging
from pathlib import Path

from uuct_sim.errors import UuctError, suggest
from uuct_sim.exporters import checks
from uuct_sim.exporters.base import Format, Options
from uuct_sim.exporters.coco import Coco
from uuct_sim.exporters.got10k import Got10k
from uuct_sim.exporters.ledger import SPLITS, Entry
from uuct_sim.exporters.mot import Mot
from uuct_sim.exporters.otb import Otb
from uuct_sim.exporters.points import Points
from uuct_sim.exporters.pysot import Pysot
from uuct_sim.exporters.staging import staging
from uuct_sim.exporters.uuct import Uuct
from uuct_sim.exporters.vot import Vot
from uuct_sim.exporters.yolo import Yolo
from uuct_sim.garbage import rare_collections
from uuct_sim.pipelines.running import compile_notice, count_jobs, progress_bar
from uuct_sim.storage.info import Split
from uuct_sim.storage.sequence import PathLike, find_sequences
from uuct_sim.storage.suite_folder import require_whole_suite

log = logging.getLogger(__name__)
FORMATS: dict[str, type[Format]] = {
    kind.name: kind for kind in (Uuct, Got10k, Otb, Vot, Pysot, Mot, Coco, Yolo, Points)
}


@rare_collections()
def export(
    path: PathLike,
    out: PathLike,
    *,
    format: str = "uuct",
    split: str | None = None,
    masks: bool = True,
    copy: bool = False,
    jobs: int | None = None,
    progress: bool = True,
) -> Path:
    """Export a sequence, or each sequence in a folder, into the dataset `out`. The arguments are `uuct export`'s."""
    if format.lower() not in FORMATS:
        raise UuctError(f"Unknown format '{format}'. {suggest(format, FORMATS)}")
    if not masks and format.lower() != Coco.name:
        raise UuctError("--no-masks is for --format coco.")
    form = FORMATS[format.lower()](Options(_read_split(split), masks, copy, count_jobs(jobs)))
    require_whole_suite(Path(path))
    sequences, folder = find_sequences(path), Path(out)
    for sequence in sequences:
        checks.check_source(sequence, form, folder)
    arriving = [Entry.of(sequence, form.options.split, masks) for sequence in sequences]
    checks.check_company(arriving, form)

    with staging(folder, form.name, form.ledger_name) as stage:
        entries = checks.admit(arriving, form, stage)
        with compile_notice(progress), progress_bar("exporting", sum(map(len, sequences)), progress) as bar:
            for sequence, entry in zip(sequences, arriving, strict=True):
                form.write_sequence(sequence, entry, stage, bar)
        form.write_index(entries, stage)
        stage.publish(entries, arriving, form.tripwires(arriving))
    for name in SPLITS:
        if progress and any(entry.split == name for entry in arriving):
            log.info("The %s split: %s", name, form.how_to_load(folder, name))
    return folder


def _read_split(text: str | None) -> Split | None:
    if text is None:
        return None
    for split in SPLITS:
        if split == text.strip().lower():
            return split
    raise UuctError(f"Unknown split '{text}'. {suggest(text, SPLITS)}")
