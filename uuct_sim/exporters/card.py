"""The dataset card. Each statement in it is read from the sequences."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from annotation import ATTRIBUTE_MEANINGS, ATTRIBUTES
from uuct_sim.exporters.ledger import Entry, by_split
from uuct_sim.storage import files

_SIMULATORS = {
    "builtin": "uuct-sim's built-in simulator",
    "airsim": "a simulator reached over AirSim's protocol",
    "airsim-recorder": "imported from AirSim's recorder",
}
_FILES = f"""\
## Files

Each folder is a sequence in the UUCT format, which extends OTB's. Frames and boxes count from 1.
`{files.TARGET}` has the target group's `x,y,w,h` for each frame, and `0,0,0,0` while it is absent.
`{files.PEOPLE}` and `{files.GROUPS}` have every visible person and group; where people share a colour, a row of
`{files.PEOPLE}` is a contour. `{files.INFO}` says how the sequence was made.

To verify the files: `sha256sum --check --quiet {files.DATASET_CHECKSUMS}`.

`uuct export` rewrites this card. It states no licence and no authors: those are for the dataset's publisher to add,
in files of their own."""


def _row(cells: Iterable[object]) -> str:
    """Users' text stays text, whatever Markdown or HTML it looks like."""
    texts = (f"{cell:,}" if isinstance(cell, int) else " ".join(str(cell).split()) for cell in cells)
    return "| " + " | ".join(re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", text) for text in texts) + " |"


def _table(title: str, header: list[str], rows: Iterable[Iterable[object]]) -> list[str]:
    return [f"## {title}", "", _row(header), "|---" * len(header) + "|", *map(_row, rows), ""]


def _making(entry: Entry) -> dict[str, str]:
    info, rule = entry.info, entry.info.annotation
    return {
        "Source": _SIMULATORS.get(info.simulator, info.simulator),
        "Suite": info.suite or "none",
        "Frames": f"{info.width}x{info.height} at {info.fps:g} a second",
        "Layers": ", ".join(info.layers),
        "People": "an id each" if info.has_ids else "one colour for all, so no identities",
        "Group rule": f"fit {rule.fit}, split gap {rule.split_gap:g} and merge gap {rule.merge_gap:g} person sizes",
        "Target": "the largest group in frame 1" if rule.target is None else "the group nearest a chosen point",
        "Versions": ", ".join(f"{name} {version}" for name, version in info.versions.items()),
    }


def card_lines(entries: list[Entry], absences: list[int]) -> Iterator[str]:
    """`absences` counts, for each entry, the frames without its target."""
    absent = {entry.name: count for entry, count in zip(entries, absences, strict=True)}
    parts: dict[str, list[Entry]] = {str(split): members for split, members in by_split(entries).items()}
    if len(parts) > 1:
        parts["all"] = entries

    def size(name: str) -> list[object]:
        lengths, missing = [one.info.frames for one in parts[name]], sum(absent[one.name] for one in parts[name])
        return [name, len(lengths), sum(lengths), min(lengths), max(lengths), missing]

    def counts(code: str) -> list[object]:
        holding = (sum(code in one.info.attributes for one in part) for part in parts.values())
        return [code, ATTRIBUTE_MEANINGS[code], *holding]

    makings = [_making(entry) for entry in entries]
    facts = [
        [topic, value, count] for topic in makings[0] for value, count in Counter(m[topic] for m in makings).items()
    ]
    yield from ["# Dataset card", "", "Sequences for tracking groups of people, exported by uuct-sim.", ""]
    yield from _table(
        "Size", ["Split", "Sequences", "Frames", "Shortest", "Longest", "Frames without the target"], map(size, parts)
    )
    yield from _table("Measured attributes", ["Code", "Meaning", *parts], map(counts, ATTRIBUTES))
    yield from ["An attribute whose evidence a sequence lacks, such as the camera's path, is not counted for it.", ""]
    yield from _table("How it was made", ["", "", "Sequences"], facts)
    yield _FILES
