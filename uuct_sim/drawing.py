"""Boxes and layers as pictures. Every picture here is RGB."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from annotation import FrameLabels
from uuct_sim.colours import Colour
from uuct_sim.compiled import Array

TARGET_COLOUR, GROUP_COLOUR, PERSON_COLOUR = (255, 214, 0), (255, 70, 70), (60, 230, 110)
EDGE_STEP = 0.005  # of the depth
Span = tuple[float, float]  # metres

_TRACKER_COLOURS = [  # light, for dark numbers, and unlike the target's and the groups'
    (0, 225, 255),
    (255, 90, 255),
    (120, 255, 80),
    (255, 255, 255),
    (90, 140, 255),
    (255, 150, 50),
    (190, 160, 255),
    (0, 190, 150),
    (255, 185, 195),
]
_TAG = 18  # pixels
_DEPTH_COLOURS = cv2.applyColorMap(np.arange(256, dtype=np.uint8), cv2.COLORMAP_VIRIDIS).reshape(256, 1, 3)[..., ::-1]
_DEPTH_COLOURS = np.concatenate([np.zeros((1, 1, 3), np.uint8), _DEPTH_COLOURS[1:]])


def colour_ids(ids: Array, palette: Array) -> Array:
    """Ids beyond the palette go round it again, skipping the background's colour."""
    numbers = np.arange(int(ids.max()) + 1)
    return palette[np.where(numbers > 0, (numbers - 1) % (len(palette) - 1) + 1, 0)].take(ids, axis=0)


def depth_span(depths: Iterable[Array]) -> Span:
    """The nearest and the farthest surface in any of them."""
    known = [depth[depth > 0] for depth in depths]
    extremes = [float(value) for metres in known if metres.size for value in (metres.min(), metres.max())]
    return min(extremes, default=1), max(extremes, default=1)


def colour_depth(depth: Array, span: Span | None = None) -> Array:
    """Near is bright and far is dark. Outlines and no surface are black. One `span` keeps a video's colours still."""
    near, far = span or depth_span([depth])
    nearness = (1 / depth.clip(near, far) - 1 / far) / max(1 / near - 1 / far, 1e-9)
    shades = (30 + 225 * nearness).clip(30, 255).astype(np.uint8) * (depth > 0)
    return cv2.applyColorMap(shades * ~_behind_edges(depth), _DEPTH_COLOURS)


def _behind_edges(depth: Array) -> Array:
    """The pixels just behind a nearer surface. People differ too little from the ground to show by colour alone."""
    inverse = np.divide(1, depth, where=depth > 0, out=np.zeros_like(depth))
    # On a plane, inverse depth equals its own local mean.
    behind = cv2.blur(inverse, (3, 3)) > inverse * (1 + EDGE_STEP)
    behind[[0, -1]] = behind[:, [0, -1]] = False
    return behind


def layer_picture(layer: str, image: Array, size: tuple[int, int], palette: Array, span: Span | None = None) -> Array:
    """A layer's values as a new picture. `size` is its width and height."""
    if layer == "seg":
        return colour_ids(cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT), palette)
    if layer == "depth":  # coloured first, since skipping or repeating rows would make edges on flat ground
        image = colour_depth(image, span)
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if size[0] < image.shape[1] else cv2.INTER_LINEAR)


def draw_boxes(picture: Array, boxes: Iterable[Sequence[float]], colour: Colour, thickness: int, scale: float) -> None:
    """Draws on `picture` itself. `scale` is its size over the frame's."""
    for box in boxes:
        left, top, right, bottom = (round(edge * scale) for edge in box)
        for out in range(thickness):  # outside the box, so that the line hides nobody's head
            cv2.rectangle(picture, (left - 1 - out, top - 1 - out), (right + out, bottom + out), colour)


def tracker_colour(number: int) -> Colour:
    """Trackers count from 1."""
    return _TRACKER_COLOURS[(number - 1) % len(_TRACKER_COLOURS)]


def draw_tracker(picture: Array, box: Sequence[float], number: int, scale: float) -> None:
    """A box with a numbered tag. Each number has its own place along the top, so boxes that agree show every tag."""
    colour, (height, width) = tracker_colour(number), picture.shape[:2]
    draw_boxes(picture, [box], colour, 2, scale)
    left, top, right, bottom = (round(edge * scale) for edge in box)
    if right > 0 and bottom > 0 and left < width and top < height:
        x = max(min(max(left - 2, 0) + (number - 1) * _TAG % max(right - left, 1), width - _TAG), 0)
        y = max(top - 2, _TAG)
        cv2.rectangle(picture, (x, y - _TAG), (x + _TAG - 1, y), colour, cv2.FILLED)
        start = (x + (5 if number < 10 else 1), y - 4)
        cv2.putText(picture, str(number), start, cv2.FONT_HERSHEY_SIMPLEX, 0.45, (0, 0, 0), 1, cv2.LINE_AA)


def with_boxes(picture: Array, labels: FrameLabels, scale: float = 1, people: bool = False) -> Array:
    """A copy with the target in yellow and other groups in red. `scale` is its size over the frame's."""
    drawn = np.array(picture, order="C")
    if people:
        draw_boxes(drawn, labels.people.boxes.tolist(), PERSON_COLOUR, 1, scale)
    for group in labels.groups:
        draw_boxes(drawn, [group.box], TARGET_COLOUR if group.is_target else GROUP_COLOUR, 2, scale)
    return drawn


def with_caption(picture: Array, text: str) -> Array:
    drawn = np.array(picture, order="C")
    (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.5, 1)
    drawn[: height + below + 8, : width + 12] //= 3
    cv2.putText(drawn, text, (6, height + 5), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
    return drawn


def sheet(rows: list[list[Array]], gutter: int = 4) -> Array:
    """Pictures of one size, in a grid."""
    framed = [np.hstack([np.pad(cell, [(0, gutter), (0, gutter), (0, 0)]) for cell in row]) for row in rows]
    return np.vstack(framed)[:-gutter, :-gutter]
