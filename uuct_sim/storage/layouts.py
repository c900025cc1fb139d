"""Finds the clips of a dataset: our own sequences, OTB-style folders, or UAV123's layout."""

import logging
import os
import re
from pathlib import Path

from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.storage import files
from uuct_sim.storage.box_files import are_boxes, read_truth
from uuct_sim.storage.clips import Clip
from uuct_sim.storage.frame_ranges import otb_range, uav123_ranges
from uuct_sim.storage.sequence import PathLike, Sequence, warn_of_suites_inside
from uuct_sim.storage.suite_folder import require_whole_suite
from uuct_sim.storage.text import LONGEST_LINE, read_lines, read_text

# The order of the flags in each benchmark's att/NAME.txt.
FLAGS = {
    "UAV123": ("SV", "ARC", "LR", "FM", "FOC", "POC", "OV", "BC", "IV", "VC", "CM", "SOB"),
    "DTB70": ("SV", "ARV", "OCC", "DEF", "FCM", "IPR", "OPR", "OV", "BC", "SOA", "MB"),
    "OTB": ("IV", "OPR", "SV", "OCC", "DEF", "MB", "FM", "IPR", "OV", "BC", "LR"),
}
_FRAMES = files.LAYERS["rgb"][0]
log = logging.getLogger(__name__)


def find_clips(path: PathLike) -> list[Clip]:
    """The sequence at `path`, those that a text file names, or those of the dataset there."""
    root = Path(os.path.normpath(Path(path).absolute()))
    if root.suffix.lower() == ".txt" and root.is_file():
        return _listed_clips(root)
    if not root.is_dir():
        raise UuctError(f"{path} is not a folder. Give a sequence, or a folder of sequences.")
    require_whole_suite(root)
    warn_of_suites_inside(root)
    if (root / "data_seq").is_dir():
        clips = _uav123_clips(_uav123_boxes(root))
    elif root.parent.name == "anno" and (root.parents[1] / "data_seq").is_dir():
        clips = _uav123_clips(root)
    else:
        clips = _folder_clips(root) or [clip for one in sorted(root.glob("[!.]*/")) for clip in _folder_clips(one)]
    if not clips:
        raise UuctError(
            f"{path} holds no sequences. Each needs {_FRAMES}/ and {files.TARGET}; UAV123 needs data_seq/ and anno/. "
            "In place of an export, give the folder that it was made from."
        )
    return _of_one_split(clips, root)


def _of_one_split(clips: list[Clip], root: Path) -> list[Clip]:
    """Sequences that trackers learn from would flatter their scores."""
    if len({clip.split for clip in clips}) == 1:
        return clips
    if not (tests := [clip for clip in clips if clip.split == "test"]):
        raise UuctError(f"{root} mixes train and val sequences. Give a list of names in it, such as val.txt.")
    log.info("Of the %d sequences in %s, the %d of the test split are used.", len(clips), root, len(tests))
    return tests


def _listed_clips(path: Path) -> list[Clip]:
    """Of folders beside the file, one a line."""
    folders = {folder.name: folder for folder in path.parent.glob("*/")}
    clips = []
    for name in dict.fromkeys(filter(None, map(str.strip, read_lines(path)))):
        if not (found := _folder_clips(folders[name]) if name in folders else []):
            raise UuctError(f"{path} names {name[:80]!r}, which is not a sequence beside it.")
        clips += found
    if not clips:
        raise UuctError(f"{path} names no sequence. Give a sequence, or a folder of sequences.")
    return clips


def _truth(path: Path, frames: int | None = None) -> Array:
    truth = read_truth(path, frames)
    if not are_boxes(truth[:1]).any():
        raise UuctError(f"{path} has no box in its first frame, so no tracker can start. Leave that sequence out.")
    return truth


def _folder_clips(folder: Path) -> list[Clip]:
    if not (folder / files.INFO).exists():
        return _otb_clips(folder)
    sequence = Sequence(folder)
    sequence.require_complete()
    truth, numbers = _truth(folder / files.TARGET, len(sequence)), range(1, len(sequence) + 1)
    attributes, split = tuple(sequence.info.attributes), sequence.info.split or "test"
    return [Clip(sequence.name, truth, folder / _FRAMES, numbers, attributes, split=split)]


def _otb_clips(folder: Path) -> list[Clip]:
    """Named as got10k names them: Jogging.1 and Jogging.2 share a folder, and Human4's empty first file is no clip."""
    numbered = [path for path in sorted(folder.glob("groundtruth_rect.[0-9].txt")) if read_text(path).strip()]
    if (folder / files.TARGET).exists():
        numbered = [folder / files.TARGET]
    if not numbered:
        if (folder / _FRAMES).is_dir():
            raise UuctError(f"{folder} has frames but no {files.TARGET}. Add it, or move the folder away.")
        return []
    clips = []
    for path in numbered:
        target = path.stem.partition(".")[2]
        name = f"{folder.name}.{target}" if len(numbered) > 1 else folder.name
        others = (f"{folder.name}_{target}", f"{folder.name}-{target}") if target else ()
        attributes = _otb_attributes(folder.parent, (name, *others))
        clips.append(Clip(name, _truth(path), folder / _FRAMES, otb_range(folder.name), attributes, others))
    return clips


def _otb_attributes(root: Path, names: tuple[str, ...]) -> tuple[str, ...]:
    """From the toolkit's anno/att folder, if it was copied into the dataset."""
    folder = root / "anno" / "att"
    if not folder.is_dir():
        return ()
    benchmarks = [benchmark for benchmark in ("DTB70", "OTB") if benchmark in root.name.upper()]
    if len(benchmarks) != 1:
        raise UuctError(f"DTB70 and OTB order the flags in {folder} differently. Put one of them in {root}'s name.")
    paths = [folder / f"{spelling}.txt" for name in names for spelling in (name, name.lower())]
    return _read_flags(next(filter(Path.is_file, paths), paths[0]), FLAGS[benchmarks[0]])


def _read_flags(path: Path, codes: tuple[str, ...]) -> tuple[str, ...]:
    flags = re.findall(r"[^\s,;]+", read_text(path, LONGEST_LINE))
    if len(flags) != len(codes) or not set(flags) <= {"0", "1"}:
        raise UuctError(f"{path} must hold a 0 or 1 for each of {', '.join(codes)}.")
    return tuple(code for code, flag in zip(codes, flags, strict=True) if flag == "1")


def _uav123_boxes(root: Path) -> Path:
    found = sorted(root.glob("anno/UAV123*/")) or sorted(root.glob("anno/[!.]*/"))
    if len(found) != 1:
        raise UuctError(f"{root} has no single anno/UAV123 folder. Give the folder in anno/ that holds the boxes.")
    return found[0]


def _uav123_clips(boxes: Path) -> list[Clip]:
    frames = boxes.parents[1] / "data_seq" / ("UAV123" if boxes.name == "UAV20L" else boxes.name)
    ranges = uav123_ranges() if frames.name == "UAV123" else {}
    clips = []
    for path in sorted(boxes.glob("[!.]*.txt")):
        name = path.stem
        folder, numbers = ranges.get(name, (name, None))
        if folder != name and (frames / name).is_dir():  # somebody has already cut the shared folder up
            folder, numbers = name, None
        truth = _truth(path, len(numbers) if numbers and folder != name else None)
        attributes = _read_flags(boxes / "att" / path.name, FLAGS["UAV123"]) if (boxes / "att").is_dir() else ()
        clips.append(Clip(name, truth, frames / folder, numbers, attributes, (f"uav_{name}",)))
    return clips
