"""The site's tables: the UUCT paper's Tables I and II for this dataset, and its sequences and events."""

from typing import NamedTuple

from annotation import ATTRIBUTE_MEANINGS, ATTRIBUTES
from uuct_sim.reports.gallery import Entry
from uuct_sim.storage.sequence import Sequence

# As Tables I and II of Deb et al., "UUCT - HyMP: Towards Tracking Dispersed Crowd Groups from UAVs", print them.
BENCHMARKS = ("UUCT", "OTB100", "VOT2018", "UAV123", "UAV20L", "DTB70")
_PUBLISHED = {
    "Videos": ("70", "100", "60", "123", "20", "70"),
    "Fewest frames": ("1,334", "71", "41", "109", "1,717", ""),
    "Mean frames": ("2,535", "590", "356", "915", "2,934", ""),
    "Most frames": ("4,283", "3,872", "1,500", "3,085", "5,527", ""),
    "Total frames": ("161.6K", "59K", "21K", "113K", "59K", ""),
    "Minutes": ("89.8", "32.8", "11.9", "62.5", "32.6", ""),
    "Frames a second": ("30", "30", "30", "30", "30", "60"),
    "Attributes": ("7", "11", "", "12", "12", "11"),
    "From a UAV": ("Yes", "No", "No", "Yes", "Yes", "Yes"),
    "Segmentation": ("Yes", "No", "No", "Yes*", "Yes*", "No"),
    "Depth": ("Yes", "No", "No", "No", "No", "No"),
}
_PUBLISHED_ATTRIBUTES = {
    "CSMO": (21, 27.1),
    "CSDOV": (21, 27.7),
    "SUMC": (15, 18.7),
    "MUMC": (55, 71.8),
    "CSSRM": (14, 16.9),
    "JCM": (36, 43.1),
    "SV": (45, 55.1),
}
Row = list[str | int | float | None]


class Statistic(NamedTuple):
    name: str
    value: int | float | str
    published: tuple[str, ...]  # for each of BENCHMARKS


class Attribute(NamedTuple):
    code: str
    meaning: str
    clips: int
    minutes: float
    paper_clips: int | None
    paper_minutes: float | None


def _minutes(sequences: list[Sequence]) -> float:
    return round(sum(len(sequence) / sequence.info.fps for sequence in sequences) / 60, 1)


def _codes(sequences: list[Sequence]) -> list[str]:
    """Ours, and then any that a user has added to a sequence."""
    return list(dict.fromkeys([*ATTRIBUTES, *(code for sequence in sequences for code in sequence.info.attributes)]))


def statistics(sequences: list[Sequence]) -> list[Statistic]:
    """Table I."""
    lengths, rates = list(map(len, sequences)), sorted({sequence.info.fps for sequence in sequences})

    def stored(layer: str) -> str:
        count = sum(layer in sequence.info.layers for sequence in sequences)
        return {0: "No", len(sequences): "Yes"}.get(count, f"{count} of {len(sequences)}")

    values: dict[str, int | float | str] = {
        "Videos": len(sequences),
        "Fewest frames": min(lengths),
        "Mean frames": round(sum(lengths) / len(lengths)),
        "Most frames": max(lengths),
        "Total frames": sum(lengths),
        "Minutes": _minutes(sequences),
        "Frames a second": rates[0] if len(rates) == 1 else f"{rates[0]:g} to {rates[-1]:g}",
        "Attributes": len({code for sequence in sequences for code in sequence.info.attributes}),
        "From a UAV": "Yes",
        "Segmentation": stored("seg"),
        "Depth": stored("depth"),
    }
    return [Statistic(name, value, _PUBLISHED[name]) for name, value in values.items()]


def attributes(sequences: list[Sequence]) -> list[Attribute]:
    """Table II."""
    rows = []
    for code in _codes(sequences):
        clips = [sequence for sequence in sequences if code in sequence.info.attributes]
        published = _PUBLISHED_ATTRIBUTES.get(code, (None, None))
        rows.append(Attribute(code, ATTRIBUTE_MEANINGS.get(code, ""), len(clips), _minutes(clips), *published))
    return rows


def spreadsheets(entries: list[Entry]) -> dict[str, list[Row]]:
    """Each CSV file's rows, under their headings. As in every file on disk, frames count from 1."""
    sequences = [entry.sequence for entry in entries]
    codes = _codes(sequences)
    listed: list[Row] = [
        ["sequence", "suite", "split", "frames", "fps", "width", "height", "splits", "merges", "absent_frames", *codes]
    ]
    events: list[Row] = [["sequence", "first_frame", "last_frame", "event", "target", "group", "part", "people"]]
    for entry in entries:
        name, info = entry.sequence.name, entry.sequence.info
        facts: Row = [name, info.suite, info.split, info.frames, info.fps, info.width, info.height]
        counts = [entry.count("split"), entry.count("merge"), entry.absent_frames]
        listed.append([*facts, *counts, *(int(code in info.attributes) for code in codes)])
        for first, last, kind, of_target, group, part, people in entry.events:
            events.append([name, first + 1, last + 1, kind, int(of_target), group, part, people])
    measured: list[Row] = [[row.name, row.value] for row in statistics(sequences)]
    return {
        "statistics.csv": [["statistic", "value"], *measured],
        "attributes.csv": [list(Attribute._fields), *map(list, attributes(sequences))],
        "sequences.csv": listed,
        "events.csv": events,
    }
