"""Boxes and layers as pictures. Every picture here is RGB."""

import cv2
import numpy as np

from annotation import FrameLabels
from uuct_sim.compiled import Array

TARGET_COLOUR, GROUP_COLOUR, PERSON_COLOUR = (255, 214, 0), (255, 70, 70), (60, 230, 110)


def colour_ids(ids: Array, palette: Array) -> Array:
    """Ids beyond the palette go round it again, skipping the background's colour."""
    return palette[np.where(ids > 0, (ids - 1) % (len(palette) - 1) + 1, 0)]


def colour_depth(depth: Array) -> Array:
    """Near is bright, far is dark, and no surface is black."""
    known = depth > 0
    nearness = np.divide(1, depth, where=known, out=np.zeros_like(depth))
    low, high = (nearness[known].min(), nearness.max()) if known.any() else (0, 1)
    shades = (30 + 225 * (nearness - low) / max(high - low, 1e-9)).clip(0, 255).astype(np.uint8)
    return cv2.applyColorMap(shades, cv2.COLORMAP_VIRIDIS)[..., ::-1] * known[..., None]


def with_boxes(picture: Array, labels: FrameLabels, scale: float = 1, people: bool = False) -> Array:
    """A copy with the target in yellow and other groups in red. `scale` is its size over the frame's."""
    drawn = np.array(picture, order="C")
    boxes = [(box, PERSON_COLOUR, 1) for box in labels.people.boxes.tolist()] if people else []
    boxes += [(group.box, TARGET_COLOUR if group.is_target else GROUP_COLOUR, 2) for group in labels.groups]
    for box, colour, thickness in boxes:
        left, top, right, bottom = (round(edge * scale) for edge in box)
        for out in range(thickness):  # outside the box, so that the line hides nobody's head
            cv2.rectangle(drawn, (left - 1 - out, top - 1 - out), (right + out, bottom + out), colour)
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
