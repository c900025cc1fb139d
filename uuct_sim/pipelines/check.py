"""Verifies stored sequences and datasets, and names each fault."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from uuct_sim.errors import UuctError
from uuct_sim.garbage import rare_collections
from uuct_sim.pipelines.inspection import FrameInspector
from uuct_sim.pipelines.labelling import footage_of, write_labels
from uuct_sim.pipelines.running import compile_notice, count_jobs, progress_bar, share_out, split_frames, work_through
from uuct_sim.pipelines.spool import Spool
from uuct_sim.storage import files, tables
from uuct_sim.storage.sequence import PathLike, Sequence, warn_of_suites_inside
from uuct_sim.storage.suite_folder import read_suite_info
from uuct_sim.storage.text import LONGEST_LINE, opened_text, read_lines, read_text

DATASET_LIST, DATASET_MARKER = "list.txt", "dataset.json"
RELABEL = "Run uuct annotate to restore the labels."


class Fault(NamedTuple):
    path: Path  # of the sequence, or of the dataset where the fault is its own
    problem: str  # a sentence that names the file


@rare_collections()
def check(path: PathLike, *, jobs: int | None = None, progress: bool = True) -> list[Fault]:
    """The faults of a sequence, or of a folder of them. An empty list means that it passed."""
    root, threads = Path(path), count_jobs(jobs)
    folders = [root] if _looks_like_sequence(root) else sorted(filter(_looks_like_sequence, root.glob("[!.]*")))
    warn_of_suites_inside(root)
    problems = list[str]()
    lost = {root / name for name in _listed(root, problems)}.difference(folders)
    problems += [f"{folder} is missing, or was never started." for folder in sorted(lost)]
    if not folders and not problems:
        raise UuctError(f"{root} holds no UUCT sequence." if root.is_dir() else f"There is no folder {root}.")
    sums = _read_sums(root, problems)
    plans = [(folder, sums.pop(folder, {})) for folder in folders]
    problems += [problem for place, others in sums.items() if place not in lost for problem in _sum_problems(others)]
    with compile_notice(progress):
        if len(plans) == 1:
            found = [_check_sequence(*plans[0], threads, progress)]
        else:
            task = partial(_check_sequence, threads=max(threads // max(len(plans), 1), 1), progress=False)
            found = share_out(task, plans, list(map(_length, folders)), threads, progress) if plans else []
    places = zip([root, *folders], [problems, *found], strict=True)
    return [Fault(place, problem) for place, some in places for problem in some]


def _looks_like_sequence(folder: Path) -> bool:
    return any((folder / name).is_file() for name in (files.INFO, files.TARGET, files.JOURNAL))


def _length(folder: Path) -> int:
    try:
        return len(Sequence(folder))
    except UuctError:
        return 0


@contextmanager
def _noting(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except UuctError as error:
        problems.append(str(error))


def _listed(root: Path, problems: list[str]) -> list[str]:
    """The sequences that a generated or exported folder should hold."""
    listed = list[str]()
    if (root / files.SUITE).is_file():
        with _noting(problems):
            listed += read_suite_info(root).sequences
    with _noting(problems):
        if (root / DATASET_MARKER).is_file() and '"complete": false' in read_text(root / DATASET_MARKER):
            problems.append(f"The export into {root} did not finish. Run the same export command again.")
        if (root / DATASET_LIST).is_file():
            listed += filter(None, map(str.strip, read_lines(root / DATASET_LIST)))
    return listed


def _read_sums(root: Path, problems: list[str]) -> dict[Path, dict[str, str]]:
    """An exported dataset's SHA-256 of each file, by the folder or file of the dataset that holds it."""
    path, sums = root / files.DATASET_CHECKSUMS, defaultdict[Path, dict[str, str]](dict)
    if not path.is_file():
        return sums
    with _noting(problems), opened_text(path) as file:
        for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE), ""), 1):
            digest, name = line[:64], Path(line[66:].rstrip("\n"))
            if re.fullmatch("[0-9a-fA-F]{64}", digest) and name.parts and not name.anchor and ".." not in name.parts:
                sums[root / name.parts[0]][str(root / name)] = digest
            elif line.strip():
                problems.append(f"Line {number} of {path} does not name a file of the dataset. The rest was not read.")
                break
    return sums


def _sum_problems(sums: dict[str, str]) -> Iterator[str]:
    for name, digest in sums.items():
        if not (path := Path(name)).is_file():
            yield f"{path} is missing."
            continue
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != digest.lower():
                yield f"{path} has changed since the export: it does not match {files.DATASET_CHECKSUMS}."


def _check_sequence(folder: Path, sums: dict[str, str], threads: int, progress: bool) -> list[str]:
    problems = list(_sum_problems(sums))
    with _noting(problems):
        sequence = Sequence(folder)
        sequence.require_complete()
        table_problems = _table_problems(sequence)
        inspector = FrameInspector(sequence)
        shares = [inspector.frames[one.start : one.stop] for one in split_frames(len(inspector.frames), threads)]
        with closing(Spool(len(shares))) as spool:
            work = [
                (frames, partial(inspector.inspect, partial(spool.add, part))) for part, frames in enumerate(shares)
            ]
            work_through(work, progress_bar(sequence.name, len(inspector.frames), progress))
            problems += table_problems + inspector.problems()
            if not table_problems:
                problems += (
                    _label_problems(sequence, spool, inspector.read_every_file)
                    if inspector.read_every_mask
                    else _target_problems(sequence)
                )
    return list(dict.fromkeys(problems))


def _table_problems(sequence: Sequence) -> list[str]:
    problems, path, info = list[str](), sequence.path, sequence.info
    readers: dict[str, Callable[[], object]] = {
        files.TARGET: sequence.boxes,
        files.PEOPLE: partial(tables.verify, path / files.PEOPLE),
        files.GROUPS: partial(tables.verify, path / files.GROUPS),
        files.CAMERA: partial(tables.read_camera, path / files.CAMERA, info.frames),
        files.POSITIONS: partial(_verify_positions, sequence),
        files.CHECKSUMS: partial(tables.read_checksums, path / files.CHECKSUMS, info.frames, info.layers),
    }
    for name in (*info.tables, *info.label_files):
        with _noting(problems):
            if not (path / name).is_file():
                raise UuctError(f"{path / name} is missing.")
            readers.get(name, lambda: None)()
    return problems


def _verify_positions(sequence: Sequence) -> None:
    path, info = sequence.path / files.POSITIONS, sequence.info
    for index, rows in enumerate(tables.read_positions(path, info.frames)):
        if info.simulator == "builtin" and len(rows) != len(info.people):
            raise UuctError(f"{path} has {len(rows)} rows for the {len(info.people)} people of frame {index + 1}.")


def _label_problems(sequence: Sequence, spool: Spool, is_whole: bool) -> list[str]:
    """Label the masks again with the stored settings, and compare."""
    problems, info = [], sequence.info
    footage = footage_of(sequence)
    if not is_whole:
        footage = footage._replace(layers={"seg": sequence.ids})
    with TemporaryDirectory() as folder:
        _, attributes = write_labels(Path(folder), footage, spool, info.annotation, progress=False)
        for name in (name for name in info.label_files if name != files.PREVIEW):
            if line := _first_different_line(sequence.path / name, Path(folder, name)):
                problems.append(f"{sequence.path / name} disagrees with the masks, first on line {line}. {RELABEL}")
    if is_whole and attributes != info.attributes:
        stored, measured = (" ".join(codes) or "none" for codes in (info.attributes, attributes))
        problems.append(f"{sequence.path / files.INFO} has the attributes {stored}, but {measured} hold. {RELABEL}")
    return problems


def _first_different_line(first: Path, second: Path) -> int | None:
    with first.open(encoding="utf-8-sig", errors="replace") as one, second.open(encoding="utf-8") as other:
        pairs = enumerate(zip_longest(one, other, fillvalue=""), 1)
        return next((number for number, (left, right) in pairs if left.strip() != right.strip()), None)


def _target_problems(sequence: Sequence) -> list[str]:
    """Without masks, the label files can only be held against each other."""
    rows = sequence.groups().query("target == 1")[["frame", "left", "top", "right", "bottom"]].to_numpy().tolist()
    in_groups = {frame: tuple(box) for frame, *box in rows}
    wrong = [index for index, box in enumerate(sequence.boxes()) if box != in_groups.get(index)]
    return [f"{sequence.path / files.TARGET} disagrees with {files.GROUPS}, first on line {n + 1}." for n in wrong[:1]]
