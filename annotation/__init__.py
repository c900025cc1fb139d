"""Ground truth for crowd groups: masks in; boxes, groups and attributes out. Arrays only.

A box is left, top, right, bottom, counted from 0, with right and bottom just outside it.
docs/ground-truth.md states the rule.
"""

from annotation.attributes import ATTRIBUTE_MEANINGS, ATTRIBUTES, measure_attributes
from annotation.boxes import Box, iou
from annotation.live import LiveTarget
from annotation.rule import FrameLabels, Group, Rule, label_frames
from annotation.sightings import Sightings, find_contours, find_people, find_sightings

__all__ = [
    "ATTRIBUTES",
    "ATTRIBUTE_MEANINGS",
    "Box",
    "FrameLabels",
    "Group",
    "LiveTarget",
    "Rule",
    "Sightings",
    "find_contours",
    "find_people",
    "find_sightings",
    "iou",
    "label_frames",
    "measure_attributes",
]
