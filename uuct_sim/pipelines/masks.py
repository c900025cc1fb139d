"""Reads somebody's masks into sightings, once it is clear what their values stand for."""

import logging
from contextlib import ExitStack, closing
from functools import partial
from typing import NamedTuple

import numpy as np

from annotation import find_contours, find_people
from annotation.survey import Survey
from uuct_sim.colours import spell
from uuct_sim.compiled import Array
from uuct_sim.errors import UuctError
from uuct_sim.pipelines.running import progress_bar, split_frames, work_through
from uuct_sim.pipelines.spool import Spool
from uuct_sim.storage.mask_values import VOID, MaskReader

SAMPLE_FRAMES = 8
MOST_PEOPLE = 20_000  # ids in a folder, or contours in a mask; grouping them takes up to the square of that
log = logging.getLogger(__name__)


class Meaning(NamedTuple):
    has_ids: bool
    person_from: int = 1  # without ids, the lowest value that is a person

    def people(self, values: Array) -> Array:
        """The mask as a sequence stores it."""
        return values if self.has_ids else (values >= self.person_from).view(np.uint8)


def _meaning(survey: Survey, by_colour: bool) -> Meaning:
    if len(survey.frames) < 2:
        return Meaning(has_ids=False)
    if by_colour:  # several colours may be several people, or several kinds of people
        return Meaning(has_ids=survey.one_person_each)
    return Meaning(has_ids=False, person_from=max(survey.frames) // 2 + 1) if survey.blended else Meaning(has_ids=True)


def read_masks(
    reader: MaskReader, name: str, threads: int, progress: bool, files: ExitStack
) -> tuple[Spool, Meaning, Survey]:
    """The spool lasts as long as `files`."""
    sample, by_colour = Survey(), bool(reader.colours)
    for index in reader.sample(SAMPLE_FRAMES):
        values = reader.read(index)
        sample.see(values, find_people(values))
    guess = _meaning(sample, by_colour)
    spool, survey = _read_all(reader, guess, name, threads, progress, files)
    if reader.met_void and (not survey.frames or VOID - 1 in survey.frames):  # the only value, or the last of the ids
        reader.drops_void = reader.met_void = False
        return read_masks(reader, name, threads, progress, files)
    _check(reader, survey)
    meaning = _meaning(survey, by_colour)
    if meaning != guess:
        spool, _ = _read_all(reader, meaning, name, threads, progress, files)
    if meaning.has_ids and survey.crowds:
        _object_to_crowds(reader, survey)
    if reader.met_void:
        log.warning("%s: index %d is left out as void, as in DAVIS. For a person, use another.", name, VOID)
    if meaning.person_from > 1:
        log.info("%s: edges are blended, so people are the values from %d up.", name, meaning.person_from)
    log.info(
        "%s: %s.", name, f"{len(survey.frames)} people with ids" if meaning.has_ids else "people are found as contours"
    )
    return spool, meaning, survey


def _read_all(
    reader: MaskReader, meaning: Meaning, name: str, threads: int, progress: bool, files: ExitStack
) -> tuple[Spool, Survey]:
    ranges = split_frames(len(reader.paths), threads)
    spool, surveys = files.enter_context(closing(Spool(len(ranges)))), [Survey() for _ in ranges]

    def measure(part: int, index: int) -> None:
        values = reader.read(index)
        seen = find_people(values)
        surveys[part].see(values, seen)
        if not meaning.has_ids:
            seen = find_contours(meaning.people(values))
        if max(len(seen), len(surveys[part].frames)) > MOST_PEOPLE:
            raise UuctError(
                f"By {reader.paths[index]} there are over {MOST_PEOPLE:,} ids or contours, which is the limit. "
                "Are these masks of people?"
            )
        spool.add(part, seen)

    work = [(frames, partial(measure, part)) for part, frames in enumerate(ranges)]
    work_through(work, progress_bar(name, len(reader.paths), progress))
    return spool, sum(surveys, Survey())


def _object_to_crowds(reader: MaskReader, survey: Survey) -> None:
    """Taken for one person, a crowd would make the person size huge, and so join groups that are far apart."""
    crowds = survey.crowds
    cause = f"In {reader.paths[0].parent}, the value {crowds[0]} spreads over much more than one person"
    if sum(survey.pixels[value] for value in crowds) > survey.pixels.total() / 2:
        raise UuctError(f"{cause}, so the values are classes, not ids. {reader.advice()}")
    log.warning("%s, but it is taken for one. If it is not, set it to 0.", cause)


def _check(reader: MaskReader, survey: Survey) -> None:
    folder = reader.paths[0].parent
    for number, colour in enumerate(reader.colours, 1):
        if number not in survey.frames:
            swapped = colour[::-1] in reader.found_colours()
            hint = f" {spell(colour[::-1])} does: are red and blue swapped, as OpenCV has them?" if swapped else ""
            raise UuctError(f"The colour {spell(colour)} appears nowhere in {folder}.{hint} {reader.advice()}")
    if not survey.frames:
        raise UuctError(f"Every mask in {folder} is empty: all their pixels are 0.")
    if (background := survey.background) is not None:
        what = f"colour {spell(reader.colours[background - 1])}" if reader.colours else f"value {background}"
        raise UuctError(f"The {what} fills most of the masks in {folder}, so it cannot be a person. {reader.advice()}")
    if survey.lacks_background:
        raise UuctError(f"The images in {folder} have hardly any 0, so they are not masks of people. {reader.advice()}")
    if not reader.colours and survey.blended and not survey.one_solid_value:
        raise UuctError(
            f"The masks in {folder} have blended edges, whose values would pass for people. Make them without "
            f"smoothing, and resize them by nearest neighbour. {reader.advice()}"
        )
