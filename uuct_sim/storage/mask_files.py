"""Finds the masks in a plain folder, in the order of their frames."""

import os
import re
import unicodedata
from itertools import pairwise
from pathlib import Path

from uuct_sim.errors import UuctError
from uuct_sim.storage.info import MOST_FRAMES

SUFFIXES = (".png", ".ppm", ".pgm", ".pbm", ".bmp", ".tif", ".tiff")
LOSSY_SUFFIXES = (".jpg", ".jpeg")
LOSSY = "is a JPEG, whose compression changes a mask's values. Save masks as PNG."


def _plain(path: Path) -> str:
    return unicodedata.normalize("NFC", path.stem).casefold()


def _numbers(path: Path) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", _plain(path))]


def find_masks(folder: Path) -> list[Path]:
    """Empty if the folder has no images at all."""
    with os.scandir(folder) as entries:
        names = sorted(entry.name for entry in entries if entry.is_file() and not entry.name.startswith("."))
    if sum(name.lower().endswith(SUFFIXES) for name in names) > MOST_FRAMES:
        raise UuctError(f"{folder} holds over {MOST_FRAMES:,} masks, which is the limit. Split it into several.")
    present = [folder / name for name in names]
    masks = [path for path in present if path.suffix.lower() in SUFFIXES]
    # A JPEG with a mask's number is that frame's photograph. Any other with a number is a frame itself.
    taken = {tuple(_numbers(mask)) for mask in masks}
    for path in present:
        if path.suffix.lower() in LOSSY_SUFFIXES and (
            not masks or (_numbers(path) and tuple(_numbers(path)) not in taken)
        ):
            raise UuctError(f"{path} {LOSSY}")
    if len(masks) < 2 or not any(map(_numbers, masks)):
        return sorted(masks, key=_plain)

    keys = dict(zip(masks, _frame_keys(masks), strict=True))
    masks.sort(key=keys.__getitem__)
    for before, after in pairwise(masks):
        if keys[before] == keys[after]:
            raise UuctError(f"{before} and {after.name} have the same frame number. Keep one series in the folder.")
    _check_for_gaps(masks, [keys[mask][0] for mask in masks])
    return masks


def _frame_keys(masks: list[Path]) -> list[tuple[int, ...]]:
    """The numbers in each name that are not the same in all."""
    numbers = [_numbers(mask) for mask in masks]
    usual = sorted(map(len, numbers))[len(numbers) // 2] or 1
    for mask, own in zip(masks, numbers, strict=True):
        if len(own) != usual:
            raise UuctError(f"{mask} is not numbered like the other masks. Rename it, or move it away.")
    changing = [column for column in zip(*numbers, strict=True) if len(set(column)) > 1]
    return list(zip(*changing, strict=True)) or [(0,)] * len(masks)


def _check_for_gaps(masks: list[Path], numbers: list[int]) -> None:
    """Numbers that mostly rise by one step must always do so. Time stamps, which rise unevenly, need not."""
    steps = [after - before for before, after in pairwise(numbers)]
    step = min(steps)
    if step == 0:
        twin = steps.index(0)
        raise UuctError(
            f"{masks[twin]} and {masks[twin + 1].name} are of more than one series. Keep one in the folder."
        )
    if steps.count(step) >= len(steps) / 2 and all(one % step == 0 for one in steps):
        for (before, after), number, one in zip(pairwise(masks), numbers, steps, strict=False):
            if one != step:
                raise UuctError(
                    f"Frame {number + step} is missing from {before.parent}, between {before.name} and {after.name}."
                )
