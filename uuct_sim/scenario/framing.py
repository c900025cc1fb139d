"""How far back a camera must stand to see a set of people, and how far it may then aim off."""

import math

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.level import Level
from uuct_sim.scenario.motion import facing

AIM_HEIGHT = 0.95  # cameras aim at this height, half of a tall person's
BORDER = 0.95  # the share of the view that people may fill


class View:
    """The half angles of the view that stay usable whatever the level's roll and jitter do."""

    def __init__(self, level: Level) -> None:
        across = math.tan(math.radians(level.camera.fov) / 2)
        down = across * level.camera.height / level.camera.width
        # The largest upright rectangle of the same shape inside the rolled view.
        cos, sin = (abs(part(math.radians(level.uav.roll))) for part in (math.cos, math.sin))
        fit = min(across / (across * cos + down * sin), down / (across * sin + down * cos))
        shake = 2 * math.radians(level.uav.jitter)
        self.across, self.down = (max(BORDER * fit * half - shake, 0.3 * half) for half in (across, down))


class Framing:
    """People seen at a yaw and pitch, by a camera that aims near their `centre`.

    Each side of the view is a plane through the camera. With the camera `distance` back from its aim, and
    the aim shifted from the centre, everybody is inside while opening x distance - normal . shift >= need.
    """

    def __init__(self, view: View, places: Array, yaw: float, pitch: float, margin: float) -> None:
        self._ahead = facing(yaw)
        local = places / self._ahead
        middle = complex(local.real.min() + local.real.max(), local.imag.min() + local.imag.max()) / 2
        self.centre = middle * self._ahead

        cos, sin = math.cos(pitch), math.sin(pitch)
        # The top, bottom, left and right planes. Their inward normals: ahead + i right, and down.
        self._openings = np.array([view.down, view.down, view.across, view.across])
        self._normals = self._openings * cos + np.array([-sin, sin, 1j, -1j])
        normals_down = self._openings * sin + np.array([cos, -cos, 0, 0])
        outermost = np.outer(-self._normals.conj(), local - middle).real.max(axis=1)
        self._needs = outermost + margin * np.abs(self._normals) + AIM_HEIGHT * np.abs(normals_down)

    @property
    def nearest_distance(self) -> float:
        return float((self._needs / self._openings).max())

    def aim(self, distance: float, ahead: float, right: float) -> complex:
        """An aim that keeps everybody in view. `ahead` and `right`, in -1..1, are shares of the free room."""
        slacks = np.maximum(self._openings * distance - self._needs, 0)
        shift = math.copysign(0.3 * distance, ahead)  # with the horizon in view, nothing else limits it
        for slack, normal in zip(slacks.tolist(), self._normals.real.tolist(), strict=True):
            if normal * shift > slack:
                shift = slack / normal
        shift *= abs(ahead)
        side = 2 if right > 0 else 3
        room = slacks[side] - self._normals[side].real * shift
        return self.centre + complex(shift, right * room) * self._ahead
