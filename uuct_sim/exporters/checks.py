"""Refuses what a format or a dataset cannot hold, before anything is written."""

import unicodedata
from pathlib import Path

from uuct_sim.errors import UuctError
from uuct_sim.exporters.base import Format
from uuct_sim.exporters.ledger import LEDGER, Entry
from uuct_sim.exporters.staging import Stage
from uuct_sim.storage.sequence import Sequence
from uuct_sim.storage.writer import first_difference, recipe_of

LONGEST_NAME = 200  # bytes; toolkits add to it, and file systems stop at 255


def _folded(name: str) -> str:
    """Equal for names that macOS or Windows would take for one."""
    return unicodedata.normalize("NFC", name).casefold()


def _fault_in_name(name: str, form: Format) -> str:
    for character in name:
        if not character.isprintable() or character in f"\\{form.forbidden}":
            return f"it holds {character!r}"
    if name.startswith("."):
        return "it starts with a dot"
    if name != name.strip():
        return "it starts or ends with a space"
    if len(name.encode()) > LONGEST_NAME:
        return f"it is longer than {LONGEST_NAME} bytes"
    return "the format uses that name" if _folded(name) in map(_folded, (LEDGER, *form.reserved)) else ""


def check_source(sequence: Sequence, form: Format, out: Path) -> None:
    if fault := _fault_in_name(sequence.name, form):
        raise UuctError(
            f"{sequence.name!r} cannot be the name of a sequence in a {form.name} dataset: {fault}. Rename its folder."
        )
    sequence.require_complete()
    if out.resolve().is_relative_to(sequence.path.resolve()) or out.resolve() == sequence.path.resolve().parent:
        raise UuctError(f"{sequence.path} cannot be exported into {out}, where it already is. Choose another --out.")
    for name in form.needs(sequence):
        if not (sequence.path / name).is_file():
            remedy = "uuct annotate" if name in sequence.info.label_files else "its capture"
            raise UuctError(f"{sequence.path / name} is missing. Run {remedy} again to restore it.")


def check_company(entries: list[Entry], form: Format) -> None:
    names: dict[str, str] = {}
    for entry in entries:
        if (other := names.setdefault(_folded(entry.name), entry.name)) != entry.name:
            raise UuctError(f"{entry.name!r} and {other!r} are one name on macOS or Windows. Rename one of them.")
        if cause := form.cannot_mix(entries[0], entry):
            raise UuctError(f"{entries[0].name} and {entry.name} cannot be in one {form.name} dataset: {cause}")


def admit(arriving: list[Entry], form: Format, stage: Stage) -> list[Entry]:
    """All that the dataset will hold, by name. Numbers the frames of what arrives."""
    held = {entry.name: entry for entry in form.present(stage)}
    if stranded := sorted((held.keys() & stage.before.unfinished) - {entry.name for entry in arriving}):
        raise UuctError(f"The export of {stranded[0]} into {stage.out} did not finish. Run that export again first.")
    next_image = max((entry.first_image + entry.info.frames for entry in stage.before.sequences), default=1)
    for entry in arriving:
        earlier = held.get(entry.name)
        if earlier is not None:
            _check_refresh(earlier, entry, form, stage.out)
        elif form.is_taken(entry, stage.out):
            place = stage.out / form.folder(entry)
            raise UuctError(f"{place} holds files that are not from an export of {entry.name}. Move them away.")
        if earlier is not None and earlier.info.frames == entry.info.frames:
            entry.first_image = earlier.first_image
        else:
            entry.first_image, next_image = next_image, next_image + entry.info.frames
        held[entry.name] = entry
    entries = [held[name] for name in sorted(held)]
    check_company(entries, form)
    return entries


def _check_refresh(earlier: Entry, entry: Entry, form: Format, out: Path) -> None:
    difference = first_difference(recipe_of(earlier.info), recipe_of(entry.info))
    if not difference and earlier.info.frames > entry.info.frames:
        difference = "it is longer"
    if not difference and earlier.first_picture not in (None, entry.first_picture):
        difference = "its first frame differs"
    if difference:
        raise UuctError(
            f"{entry.name} in {out} is a different sequence of the same name ({difference}). Rename one of them."
        )
    moves = form.frame(earlier, 0) != form.frame(entry, 0)
    if earlier.split != entry.split and (moves or form.options.split is None):
        raise UuctError(
            f"{entry.name} is in the {earlier.split} split of {out}, and cannot be in {entry.split} too. "
            f"Give --split {earlier.split}, or delete it there first."
        )
    if moves:
        raise UuctError(f"{entry.name} has grown, and its frames need longer names. Delete it from {out} first.")
