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
from uuct_sim.storage.mask_values import MaskReader

SAMPLE_FRAMES = 8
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
    _check(reader, survey)
    meaning = _meaning(survey, by_colour)
    if meaning != guess:
        spool, _ = _read_all(reader, meaning, name, threads, progress, files)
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

    def measure(part: int, values: Array) -> None:
        by_value = find_people(values)
        surveys[part].see(values, by_value)
        spool.add(part, by_value if meaning.has_ids else find_contours(meaning.people(values)))

    work = [(map(reader.read, frames), partial(measure, part)) for part, frames in enumerate(ranges)]
    work_through(work, progress_bar(name, len(reader.paths), progress))
    return spool, sum(surveys, Survey())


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
