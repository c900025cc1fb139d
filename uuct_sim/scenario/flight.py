"""The UAV's flight. Each kind of flight moves a `Gimbal` with inertia; `Uav` adds the shake."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.geometry import Pose
from uuct_sim.level import Level, schema
from uuct_sim.randomness import generator
from uuct_sim.scenario.framing import AIM_HEIGHT, Framing, View
from uuct_sim.scenario.motion import Inertia, Wobble, facing, shortest_turn
from uuct_sim.scenario.places.furnishing import PLACES

TOP_SPEED, TOP_CLIMB = 12.0, 5.0  # m/s
TOP_SWING = 6.0  # m/s that turning or tilting around the crowd may add
TOP_TURN = math.radians(40)  # per second
NEAR_PART_METRES = 11.0  # from any usual viewpoint, people further than this from the target are another group
CLEARANCE = 2.0  # metres above the tallest thing of a place
ROOM_TO_DRIFT = 1.3  # a following camera stands at least this much further back than it must


class Subject(NamedTuple):
    """What a pilot knows of the crowd at one moment."""

    time: float
    centre: complex  # of the target
    velocity: complex
    heading: float  # runs on past a full turn
    places: Array  # of the people to keep in view


class Gimbal(NamedTuple):
    place: complex
    altitude: float
    yaw: float
    pitch: float


class Schedule:
    """Altitude and pitch over time: straight lines between the entries of `uav.timeline`."""

    def __init__(self, level: Level) -> None:
        uav, place = level.uav, PLACES.get(level.place.kind)
        is_given = uav.position is not None or uav.mode == "waypoints"
        self._lowest = 0.0 if place is None or is_given else place.tallest + CLEARANCE
        changes = sorted(uav.timeline, key=lambda change: change.at)
        altitudes = {0.0: uav.altitude} | {c.at: c.altitude for c in changes if c.altitude is not None}
        pitches = {0.0: uav.pitch} | {c.at: c.pitch for c in changes if c.pitch is not None}
        self._altitudes = np.array([list(altitudes), list(altitudes.values())])
        self._pitches = np.array([list(pitches), np.radians(list(pitches.values()))])

    def altitude(self, time: float) -> float:
        return max(float(np.interp(time, *self._altitudes)), self._lowest)

    def pitch(self, time: float) -> float:
        return float(np.interp(time, *self._pitches))


def _angle(start: float) -> Inertia:
    return Inertia(start, lag=1.2, top_acceleration=math.radians(30))


def _altitude(start: float) -> Inertia:
    return Inertia(start, lag=1.5, top_acceleration=3.0)


def _setback(altitude: float, pitch: float) -> float:
    """Metres over the ground from a camera to its aim."""
    return (altitude - AIM_HEIGHT) / math.tan(pitch)


class Chase:
    """Follows or orbits the crowd as a pilot does: late, early and to one side, but never losing it.

    Inertia acts on the aim, altitude and angles, not on the position that follows from them. However
    they lag, the camera then still points at the crowd.
    """

    def __init__(self, level: Level, crowd: Subject) -> None:
        self._uav, self._view, self._schedule = level.uav, View(level), Schedule(level)
        self._whims = Wobble(generator(level.seed, "pilot"), 3, shortest=16, longest=48)
        paces = [event.speed for event in level.crowd.timeline if isinstance(event, schema.Jog)]
        pace = max(paces, default=1.4) if level.crowd.timeline else 2.5  # with no script, it may do anything
        self._margin = 0.5 + 0.6 * pace  # metres lost when the crowd starts or stops
        self._course = crowd.heading
        self._crowd_velocity = crowd.velocity
        self._yaw = _angle(self._wanted_yaw(crowd))
        self._pitch = _angle(self._schedule.pitch(0))
        framing, altitude = self._frame(crowd)
        self._altitude = _altitude(altitude)
        self._aim = Inertia(self._wanted_aim(framing, crowd.time), 1.3, 2.5, self._crowd_velocity)

    @property
    def gimbal(self) -> Gimbal:
        altitude, yaw, pitch = self._altitude.value, self._yaw.value, self._pitch.value
        return Gimbal(self._aim.value - _setback(altitude, pitch) * facing(yaw), altitude, yaw, pitch)

    def step(self, crowd: Subject, dt: float) -> None:
        pitch, distance = self._pitch.value, self._distance
        top_yaw_rate = min(TOP_SWING / max(distance * math.cos(pitch), 1), TOP_TURN)
        if self._uav.mode == "orbit":
            self._course += min(max(math.radians(self._uav.orbit_rate), -top_yaw_rate), top_yaw_rate) * dt
        else:
            self._course += (crowd.heading - self._course) * dt / 5
        self._yaw.chase(self._wanted_yaw(crowd), top_yaw_rate, dt)
        top_pitch_rate = min(TOP_SWING * math.sin(pitch) / distance, TOP_TURN)
        self._pitch.chase(self._schedule.pitch(crowd.time), top_pitch_rate, dt)

        framing, altitude = self._frame(crowd)
        self._altitude.chase(altitude, TOP_CLIMB * min(2 * math.sin(pitch), 1), dt)
        self._crowd_velocity += (crowd.velocity - self._crowd_velocity) * dt / 0.7
        self._aim.chase(self._wanted_aim(framing, crowd.time), TOP_SPEED, dt, self._crowd_velocity)

    @property
    def _distance(self) -> float:
        return (self._altitude.value - AIM_HEIGHT) / math.sin(self._pitch.value)

    def _frame(self, crowd: Subject) -> tuple[Framing, float]:
        """The people to keep in view, and an altitude that is high enough for that."""
        framing = Framing(self._view, crowd.places, self._yaw.value, self._pitch.value, self._margin)
        lowest = AIM_HEIGHT + ROOM_TO_DRIFT * framing.nearest_distance * math.sin(self._pitch.value)
        return framing, max(self._schedule.altitude(crowd.time), lowest)

    def _wanted_yaw(self, crowd: Subject) -> float:
        whim = math.radians(14) * self._uav.drift * self._whims(crowd.time)[2]
        return self._course + math.radians(self._uav.yaw) + float(whim)

    def _wanted_aim(self, framing: Framing, time: float) -> complex:
        ahead, right, _ = (self._uav.drift * np.tanh(2 * self._whims(time))).tolist()
        return framing.aim(self._distance, ahead, right)


class Cruise:
    """Hovers at one place, or flies through waypoints and hovers at the last."""

    def __init__(self, level: Level, crowd: Subject) -> None:
        self._uav = uav = level.uav
        self._schedule, self._view = Schedule(level), View(level)
        self._whims = Wobble(generator(level.seed, "pilot"), 2, shortest=16, longest=48)
        self._heading = crowd.heading + math.radians(uav.yaw)
        self._extra_altitude = 0.0
        points = uav.waypoints or ([uav.position] if uav.position else [])
        self._route = np.array([complex(point) for point in points] or [self._overlook(crowd.places)])
        self._milestones = np.cumsum(np.abs(np.diff(self._route, prepend=self._route[0])))
        self._place = Inertia(complex(self._route[0]), lag=1.5, top_acceleration=4.0)
        self._altitude = _altitude(self._schedule.altitude(0) + self._extra_altitude)
        self._yaw, self._pitch = map(_angle, self._wanted_angles(crowd))

    @property
    def gimbal(self) -> Gimbal:
        return Gimbal(self._place.value, self._altitude.value, self._yaw.value, self._pitch.value)

    def step(self, crowd: Subject, dt: float) -> None:
        goal = np.interp(self._uav.speed * crowd.time, self._milestones, self._route)
        self._place.chase(complex(goal), self._uav.speed, dt)
        self._altitude.chase(self._schedule.altitude(crowd.time) + self._extra_altitude, TOP_CLIMB, dt)
        yaw, pitch = self._wanted_angles(crowd)
        self._yaw.chase(self._yaw.value + shortest_turn(yaw - self._yaw.value), TOP_TURN, dt)
        self._pitch.chase(pitch, TOP_TURN, dt)

    def _wanted_angles(self, crowd: Subject) -> tuple[float, float]:
        if self._uav.mode == "fixed" or self._uav.look == "fixed":
            return self._heading, self._schedule.pitch(crowd.time)
        way = crowd.centre - self._place.value
        right, down = (0.3 * self._uav.drift * self._whims(crowd.time)).tolist()
        pitch = math.atan2(self._altitude.value - AIM_HEIGHT, abs(way))
        return cmath.phase(way) + right * self._view.across, pitch + down * self._view.down

    def _overlook(self, places: Array) -> complex:
        """A place from which all of `places` can be seen."""
        pitch = self._schedule.pitch(0)
        framing = Framing(self._view, places, self._heading, pitch, margin=0.7)
        altitude = max(self._schedule.altitude(0), AIM_HEIGHT + framing.nearest_distance * math.sin(pitch))
        self._extra_altitude = altitude - self._schedule.altitude(0)
        return framing.centre - _setback(altitude, pitch) * facing(self._heading)


class Uav:
    """A fixed UAV with no position of its own hovers where it sees all the places of its first `Subject`."""

    def __init__(self, level: Level, crowd: Subject) -> None:
        self._uav = level.uav
        self._flight = (Chase if level.uav.mode in ("follow", "orbit") else Cruise)(level, crowd)
        rng = generator(level.seed, "jitter")
        self._tremor = Wobble(rng, 3, shortest=0.14, longest=0.45)
        self._lurch = Wobble(rng, 3, shortest=0.4, longest=1.1)
        self._gusts = Wobble(rng, 1, shortest=2, longest=7)
        self._before, self._dt = self._flight.gimbal, 1.0

    def step(self, crowd: Subject, dt: float) -> None:
        self._before, self._dt = self._flight.gimbal, dt
        self._flight.step(crowd, dt)

    def camera(self, time: float, later: float = 0) -> Pose:
        """At `time`, to which it has been stepped, or a small part of a step `later`."""
        place, altitude, yaw, pitch = (
            now + (now - before) * later / self._dt
            for now, before in zip(self._flight.gimbal, self._before, strict=True)
        )
        time += later
        # Scaled so that the three angles together have an RMS of `jitter`.
        strength = 0.8 * math.radians(self._uav.jitter) * (1 + 0.55 * self._gusts(time)[0])
        shake = strength * (self._tremor(time) + self._lurch(time))
        roll = math.radians(self._uav.roll)
        return Pose.from_angles((place.real, place.imag, -altitude), *(shake + np.array([yaw, pitch, roll])))
