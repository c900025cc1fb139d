"""Small datasets and results on disk."""

import numpy as np
from PIL import Image

BOX = [11, 21, 20, 10]


def write_rows(path, rows, separator=","):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, np.reshape(rows, (-1, 4)), "%.10g", separator)


def write_frames(folder, numbers, digits=4):
    """Empty files: enough for anything but tracking."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        (folder / f"{number:0{digits}d}.jpg").touch()


def write_clip(folder, truth, pictures=()):
    write_rows(folder / "groundtruth_rect.txt", truth)
    for number, picture in enumerate(pictures, 1):
        (folder / "img").mkdir(exist_ok=True)
        Image.fromarray(picture).save(folder / "img" / f"{number:04d}.png")
    return folder


def random_case(random, frames, whole):
    """A truth with absent frames as NaN, and answers of every kind. Small whole boxes often land on a threshold."""
    truth = np.hstack([random.uniform(1, 60, (frames, 2)), random.uniform(2, 25, (frames, 2))])
    found = truth + random.normal(0, 1, (frames, 4)) * random.choice([0, 1, 4, 20], (frames, 1))
    truth, found = (rows.round(0 if whole else 1) for rows in (truth, found))
    for rows, value in ((truth, np.nan), (found, np.nan), (found, 0)):
        rows[1:][random.random(frames - 1) < 0.1] = value
    return truth, found
