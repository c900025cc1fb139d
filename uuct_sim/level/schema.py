"""Every key of a level, with its default and limits. Units are metres, seconds and degrees.

docs/levels.md and docs/places.md explain each key.
"""

import re
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from uuct_sim.level.table import Table

LONGEST_SECONDS = 3600
MOST_PEOPLE = 5000
LONGEST_LIST = 10_000
LONGEST_ROUTE = 100_000  # scenery is built along all of it
LOWEST_CHASE_PITCH = 5
EARLIEST_HOUR, LATEST_HOUR = 5.3, 18.7  # the sun rises at 6 and sets at 18
HOURS = {"dawn": 6.6, "morning": 9.0, "noon": 12.0, "afternoon": 15.0, "evening": 17.0, "dusk": 18.25}

Seconds = Annotated[float, Field(ge=0, le=LONGEST_SECONDS)]
Share = Annotated[float, Field(ge=0, le=1)]
Angle = Annotated[float, Field(ge=-360, le=360)]
Coordinate = Annotated[float, Field(ge=-10_000, le=10_000)]
Altitude = Annotated[float, Field(ge=2.5, le=500)]
Pitch = Annotated[float, Field(ge=-90, le=90)]


class Point(Table):
    x: Coordinate
    y: Coordinate

    def __complex__(self) -> complex:
        return complex(self.x, self.y)


class Camera(Table):
    width: int = Field(default=1280, ge=16, le=4096)
    height: int = Field(default=720, ge=16, le=4096)
    fps: int = Field(default=30, ge=1, le=120)
    fov: float = Field(default=65, ge=5, le=140)
    shutter: float = Field(default=0, ge=0, le=0.1)
    noise: float = Field(default=0, ge=0, le=30)
    exposure_drift: float = Field(default=0, ge=0, le=2)


class Ground(Table):
    kind: Literal["plaza", "promenade", "park", "asphalt", "street", "sports-field", "beach", "snow"] = "plaza"


class Place(Table):
    kind: Literal["none", "plaza", "park", "street", "sports-field", "beach", "snow"] = "none"
    clutter: float = Field(default=1, ge=0, le=3)


class Light(Table):
    sun_elevation: float = Field(default=42, ge=10, le=90)
    sun_azimuth: Angle = 120
    time: float | Literal["dawn", "morning", "noon", "afternoon", "evening", "dusk"] | None = None
    overcast: Share = 0
    fog: Share = 0

    @field_validator("time", mode="before")
    @classmethod
    def _read_time(cls, written: Any) -> float | None:
        """As an hour."""
        text = str(written).strip().lower()
        if clock := re.fullmatch(r"(\d\d?):([0-5]\d)(:[\d.]+)?", text):
            written = int(clock[1]) + int(clock[2]) / 60
        hour = HOURS.get(text, written)
        if hour is not None and not (type(hour) in (int, float) and EARLIEST_HOUR <= hour <= LATEST_HOUR):
            raise ValueError(f"give an hour from {EARLIEST_HOUR} to {LATEST_HOUR}, or one of {', '.join(HOURS)}.")
        return hour


class Walk(Table):
    at: Seconds
    do: Literal["walk"]
    speed: float = Field(default=1.3, ge=0.3, le=2)


class Jog(Table):
    at: Seconds
    do: Literal["jog"]
    speed: float = Field(default=2.7, ge=2, le=3.5)


class Stop(Table):
    at: Seconds
    do: Literal["stop", "stand"]


class Resume(Table):
    at: Seconds
    do: Literal["resume"]


class Split(Table):
    at: Seconds
    do: Literal["split"]
    # Under half, so that the part that the camera follows is the part that the ground truth follows.
    share: float = Field(default=0.35, gt=0, le=0.45)
    side: Literal["left", "right", "either"] = "either"
    gap: float = Field(default=10, ge=1, le=200)
    turn: float | None = Field(default=None, ge=10, le=180)


class Merge(Table):
    at: Seconds
    do: Literal["merge"]


class Disperse(Table):
    at: Seconds
    do: Literal["disperse"]
    distance: float = Field(default=20, ge=1, le=1000)


class Wander(Table):
    at: Seconds
    do: Literal["wander"]
    room: float = Field(default=3, ge=1.5, le=100)
    speed: float = Field(default=1.0, ge=0.3, le=2)


def _lower_verb(event: Any) -> Any:
    if isinstance(event, dict) and isinstance(event.get("do"), str):
        return event | {"do": event["do"].lower()}
    return event


Event = Walk | Jog | Stop | Resume | Split | Merge | Disperse | Wander
WrittenEvent = Annotated[Event, Field(discriminator="do"), BeforeValidator(_lower_verb)]


class People(Table):
    children: Share = 0
    uniform: Literal["none", "red", "orange", "yellow", "green", "blue", "white", "black"] = "none"


class Bystanders(People):
    do: Literal["stand", "walk", "cross"] = "walk"
    parties: int = Field(default=1, ge=0, le=500)
    people: int = Field(default=1, ge=1, le=500)
    speed: float = Field(default=1.25, ge=0.5, le=3.2)
    lookalike: bool = False

    @model_validator(mode="after")
    def _check_dress(self) -> Self:
        if self.lookalike and (self.children or self.uniform != "none"):
            raise ValueError("lookalike copies the crowd's people, so it cannot have children or a uniform of its own.")
        return self


class Crowd(People):
    people: int = Field(default=30, ge=1, le=MOST_PEOPLE)
    spacing: float = Field(default=0.95, ge=0.7, le=3)
    elongation: float = Field(default=1.4, ge=0.25, le=6)
    heading: Angle = 0
    meander: float = Field(default=12, ge=0, le=90)
    path: list[Point] = Field(default=[], max_length=LONGEST_LIST)
    loop: bool = False
    timeline: list[WrittenEvent] = Field(default=[], max_length=LONGEST_LIST)
    ids: Literal["each", "shared"] = "each"
    driver: Literal["posed", "unreal"] = "posed"

    @model_validator(mode="before")
    @classmethod
    def _choose_driver(cls, written: Any) -> Any:
        """People are posed only where the level has a script for them."""
        if isinstance(written, dict) and not (written.get("timeline") or written.get("path")):
            return {"driver": "unreal"} | written
        return written

    @field_validator("path")
    @classmethod
    def _check_path(cls, path: list[Point]) -> list[Point]:
        if path and len({complex(point) for point in path}) < 2:
            raise ValueError("a path needs at least two different points.")
        return path


class UavChange(Table):
    at: Seconds
    altitude: Altitude | None = None
    pitch: Pitch | None = None


class Uav(Table):
    mode: Literal["follow", "orbit", "fixed", "waypoints"] = "follow"
    flight: Literal["posed", "real"] = "posed"
    altitude: Altitude = 18
    pitch: Pitch = 45
    yaw: Angle = 0
    roll: Angle = 0
    drift: float = Field(default=0.9, ge=0, le=1)
    jitter: float = Field(default=0.03, ge=0, le=5)
    orbit_rate: float = Field(default=5, ge=-30, le=30)
    position: Point | None = None
    waypoints: list[Point] = Field(default=[], max_length=LONGEST_LIST)
    speed: float = Field(default=3, ge=0.1, le=20)
    look: Literal["crowd", "fixed"] = "crowd"
    timeline: list[UavChange] = Field(default=[], max_length=LONGEST_LIST)

    @field_validator("waypoints")
    @classmethod
    def _check_route(cls, waypoints: list[Point]) -> list[Point]:
        length = sum(abs(complex(end) - complex(start)) for start, end in pairwise(waypoints))
        if length > LONGEST_ROUTE:
            raise ValueError(f"the route is {length:,.0f} m long. The limit is {LONGEST_ROUTE:,} m.")
        return waypoints

    @model_validator(mode="after")
    def _check_mode(self) -> Self:
        if self.mode == "waypoints" and len(self.waypoints) < 2:
            raise ValueError('mode = "waypoints" needs at least two points in uav.waypoints.')
        if self.waypoints and self.mode != "waypoints":
            raise ValueError(f'uav.waypoints needs mode = "waypoints", not "{self.mode}".')
        if self.position and self.mode != "fixed":
            raise ValueError(f'uav.position needs mode = "fixed", not "{self.mode}".')
        pitches = [self.pitch, *(change.pitch for change in self.timeline if change.pitch is not None)]
        if self.mode != "waypoints" and not self.position and min(pitches) < LOWEST_CHASE_PITCH:
            raise ValueError(
                f"pitch counts degrees below the horizon, and must be at least {LOWEST_CHASE_PITCH} "
                f"for a camera that frames the crowd, not {min(pitches):g}."
            )
        return self


class Unreal(Table):
    map: str = ""
    actors: str = "Person_.*"
    vehicle: str = ""
    camera: str = "front_center"
    origin: Point = Point(x=0, y=0)
    ground_z: Coordinate = 0
    pivot_height: float = Field(default=0, ge=-3, le=3)
    facing: Angle = 0

    @field_validator("actors")
    @classmethod
    def _check_pattern(cls, pattern: str) -> str:
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(f"not a regular expression ({error}). Any text is '.*', not '*'.") from None
        return pattern


class Level(Table):
    """A level with every range drawn: all that a capture depends on."""

    name: str
    seed: int
    description: str = ""
    duration: float = Field(default=60, gt=0, le=LONGEST_SECONDS)
    camera: Camera = Camera()
    ground: Ground = Ground()
    place: Place = Place()
    light: Light = Light()
    crowd: Crowd = Crowd()
    bystanders: list[Bystanders] = Field(default=[], max_length=LONGEST_LIST)
    uav: Uav = Uav()
    unreal: Unreal = Unreal()

    @model_validator(mode="after")
    def _check_people(self) -> Self:
        if self.people > MOST_PEOPLE:
            raise ValueError(f"the crowd and the bystanders are {self.people:,} people. The limit is {MOST_PEOPLE:,}.")
        if self.bystander_ids and self.crowd.ids == "shared":
            raise ValueError('bystanders need crowd.ids = "each". In one shared colour they would join the target.')
        return self

    @property
    def idle_keys(self) -> dict[str, str]:
        """The keys that the rest of this level leaves without effect, each with the reason."""
        uav, has_place, has_path = self.uav, self.place.kind != "none", bool(self.crowd.path)
        rules = [
            (has_place, "with a place.kind, which brings its own ground", ["ground.kind"]),
            (not has_place, "without a place.kind", ["place.clutter"]),
            (self.light.time is not None, "with a light.time", ["light.sun_elevation", "light.sun_azimuth"]),
            (has_path, "with a crowd.path", ["crowd.heading", "crowd.meander"]),
            (not has_path, "without a crowd.path", ["crowd.loop"]),
            (uav.mode != "orbit", 'unless uav.mode is "orbit"', ["uav.orbit_rate"]),
            (uav.mode != "waypoints", 'unless uav.mode is "waypoints"', ["uav.speed", "uav.look"]),
            (uav.mode == "waypoints" and uav.look == "crowd", 'unless uav.look is "fixed"', ["uav.pitch", "uav.yaw"]),
        ]
        return {key: reason for applies, reason, keys in rules if applies for key in keys}

    @property
    def ground_kind(self) -> str:
        """A place brings its own ground."""
        return self.ground.kind if self.place.kind == "none" else self.place.kind

    @property
    def people(self) -> int:
        return self.crowd.people + sum(entry.parties * entry.people for entry in self.bystanders)

    @property
    def bystander_ids(self) -> tuple[int, ...]:
        return tuple(range(self.crowd.people + 1, self.people + 1))

    @property
    def frames(self) -> int:
        return max(round(self.duration * self.camera.fps), 1)
