"""Times short captures of unusual kinds."""

from pathlib import Path

from capture_speed import time_capture
from measuring import print_table, verdict
from survey_inputs import SEED, SHORT, write_level

CAPTURES = {
    "1280x720": [],
    "3840x2160": ["--size=3840x2160"],
    "A low camera": ["--set=uav.altitude=2.5", "--set=uav.pitch=8"],
    "Straight down": ["--set=uav.pitch=90"],
    "2,000 people": ["--people=2000"],
}
LONGEST_START = 5  # seconds


def survey_captures(folder: Path, usual: int) -> list[bool]:
    level = write_level(folder, usual, (1280, 720))
    runs = {name: time_capture(level, f"--seed={SEED}", f"--frames={SHORT}", *more) for name, more in CAPTURES.items()}
    print_table(
        [f"Capture of {SHORT} frames", "First frame", "Frames/s", "Peak memory", "People in view"],
        (
            [name, f"{start:.1f} s", f"{rate:.0f}", f"{megabytes:,.0f} MB", f"{people:,.0f}"]
            for name, (rate, start, megabytes, people) in runs.items()
        ),
    )
    start, name = max((run.first_frame_seconds, name) for name, run in runs.items())
    return [verdict(start <= LONGEST_START, f"slowest first frame {start:.1f} s, {name} (at most {LONGEST_START} s)")]
