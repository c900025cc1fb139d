"""Times the whole `uuct export` process in each format, on a sequence of ten times the usual length.

The input repeats a short 1280x720 capture of 60 people, with all three layers, by linking its frames. So the frames
are read from the page cache: this times the program, not the disk.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import uuct, verdict

import uuct_sim
from uuct_sim.exporters import FORMATS
from uuct_sim.storage import files
from uuct_sim.storage.info import write_info

CAPTURED = 120
USUAL = 2309  # frames in a mean sequence of uuct70
LEAST_RATE, MOST_MEGABYTES = 2000, 1000


def repeat(short: uuct_sim.Sequence, folder: Path, frames: int) -> Path:
    for layer in short.info.layers:
        (folder / files.LAYERS[layer][0]).mkdir(parents=True)
        for index in range(frames):
            os.link(short.path / files.frame_name(layer, index % CAPTURED), folder / files.frame_name(layer, index))
    for name in (*short.info.tables, files.PEOPLE, files.GROUPS):
        header, *lines = (short.path / name).read_text().splitlines(keepends=True)
        rows = [(int(frame), rest) for frame, rest in (line.split(",", 1) for line in lines)]
        with (folder / name).open("w") as table:
            table.write(header)
            for start in range(0, frames, CAPTURED):
                table.writelines(f"{start + frame},{rest}" for frame, rest in rows if start + frame <= frames)
    boxes = (short.path / files.TARGET).read_text().splitlines(keepends=True)
    (folder / files.TARGET).write_text("".join(boxes[index % CAPTURED] for index in range(frames)))
    for name in (files.PREVIEW, files.ABSENCE):
        shutil.copyfile(short.path / name, folder / name)
    write_info(folder, short.info.model_copy(update={"frames": frames}))
    return folder


def export(path: Path, options: list[str], least_rate: int) -> bool:
    out, frames = path.parents[1] / "dataset", len(uuct_sim.Sequence(path))
    cost = uuct("export", path, "--out", out, "--format", *options)
    shutil.rmtree(out)
    rate = frames / cost.seconds
    speed = f"{rate:,.0f} frames/s ({f'at least {least_rate:,}' if least_rate else 'no target'})"
    used = f"{cost.cpu_seconds:.1f} s of CPU, {cost.megabytes:.0f} MB (under {MOST_MEGABYTES:,})"
    met = rate >= least_rate and cost.megabytes < MOST_MEGABYTES
    return verdict(met, f"{' '.join(options)}, {frames:,} frames: {speed}, {used}")


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        short = uuct_sim.capture("follow", folder / "in/short", seed=100, people=60, frames=CAPTURED, progress=False)
        uuct_sim.export(short.path, folder / "warm", format="coco", progress=False)  # compiles, if needed
        long = repeat(short, folder / "in/long", 10 * USUAL)
        verdicts = [export(long, [name, *["--no-masks"] * (name == "coco")], LEAST_RATE) for name in FORMATS]
        verdicts.append(export(long, ["coco"], 0))
        # What start-up costs the slowest format when there is only one sequence to export.
        verdicts.append(export(repeat(short, folder / "in/usual", USUAL), ["uuct"], 0))
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
