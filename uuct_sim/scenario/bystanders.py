"""People who are not of the crowd. Each party is placed so that the crowd comes by at a time of its own."""

import math
from dataclasses import dataclass

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.level import Level, schema
from uuct_sim.randomness import generator
from uuct_sim.scenario import routing
from uuct_sim.scenario.behaviours import Formation, Habits
from uuct_sim.scenario.motion import at_most, facing
from uuct_sim.scenario.places.surroundings import Surroundings, large_ones

SPACING = 0.85
LONGEST_APPROACH = 22.0  # seconds that a party walks before it meets the crowd; until then it stands
TRIES = 60


@dataclass(frozen=True)
class Route:
    """Where the crowd goes when nobody is in its way."""

    times: Array
    centres: Array
    headings: Array
    half_width: float

    def at(self, time: float) -> tuple[complex, float]:
        return complex(np.interp(time, self.times, self.centres)), float(np.interp(time, self.times, self.headings))


@dataclass
class _Party:
    formation: Formation
    velocity: complex  # that it wants, once it has set off
    sets_off: float


class Bystanders:
    """`places`, `velocities` and `headings` are those at the start. From then on the crowd moves everybody."""

    def __init__(self, level: Level, route: Route, surroundings: Surroundings) -> None:
        self._rng, self._route, self._surroundings = generator(level.seed, "bystanders"), route, surroundings
        self._start = float(route.times[0])
        self.habits = Habits(level.people - level.crowd.people, SPACING, self._rng, independence=0.35)
        self._parties: list[_Party] = []
        first = 0
        for entry in level.bystanders:
            for number in range(entry.parties):
                meeting = level.duration * (number + self._rng.random()) / entry.parties
                self._parties.append(self._plan(entry, np.arange(first, first + entry.people), meeting))
                first += entry.people
        formations = [party.formation for party in self._parties]
        self.places = np.concatenate([_first_places(formation, self._rng) for formation in formations])
        self.velocities = np.concatenate([np.full(len(one.members), one.velocity, complex) for one in formations])
        centres = np.concatenate([np.full(len(one.members), one.centre) for one in formations])
        self.headings = np.angle(np.where(self.velocities != 0, self.velocities, centres - self.places))

    def wanted(self, places: Array, time: float, dt: float) -> Array:
        wanted = np.empty_like(places)
        for party in self._parties:
            formation, members = party.formation, party.formation.members
            if party.velocity and time >= party.sets_off:
                wish = routing.lead_round(self._surroundings, formation.centre, formation.velocity, party.velocity)
                formation.velocity += at_most(wish - formation.velocity, 1.5 * dt)
                formation.centre += formation.velocity * dt
            wanted[members] = formation.wanted(places[members], self.habits, time)
        return wanted

    def _plan(self, entry: schema.Bystanders, members: Array, meeting: float) -> _Party:
        """The first of some random plans that has room, or else the one with most."""
        best, most_room = None, -math.inf
        for _ in range(TRIES):
            party, meeting_place = self._draw(entry, members, meeting)
            if (room := self._room(party.formation, meeting_place)) > most_room:
                best, most_room = party, room
            if room > 0:
                break
        assert best is not None
        return best

    def _draw(self, entry: schema.Bystanders, members: Array, meeting: float) -> tuple[_Party, complex]:
        rng, (centre, heading) = self._rng, self._route.at(meeting)
        formation = Formation(members, 0j, heading, SPACING, elongation=0.7 if len(members) < 4 else 1.3)
        side, speed = rng.choice([-1, 1]), entry.speed * rng.uniform(0.85, 1.15)
        if entry.do == "cross":
            point, course = centre, heading + side * rng.uniform(0.5, 2.7)
        else:
            gap = rng.uniform(0.3, 3) if entry.lookalike else rng.uniform(0.5, 13)
            point = centre + side * 1j * facing(heading) * (self._route.half_width + formation.half_width + gap)
            course = heading + rng.normal(0, 0.15) + (0 if entry.lookalike else rng.choice([0, math.pi]))
        velocity = 0j if entry.do == "stand" else speed * facing(course)
        sets_off = max(meeting - LONGEST_APPROACH * rng.uniform(0.6, 1), self._start)
        formation.centre, formation.axis = point - velocity * (meeting - sets_off), course
        formation.velocity = velocity if sets_off == self._start else 0j
        return _Party(formation, velocity, sets_off), point

    def _room(self, formation: Formation, meeting_place: complex) -> float:
        """Metres to spare at its start, and on its way to the meeting."""
        radius = formation.half_width * max(formation.elongation, 1) + 0.8
        way = np.linspace(formation.centre, meeting_place, 12)
        obstacles = self._surroundings.obstacles_near(way, 10)
        others = [abs(formation.centre - one.formation.centre) - one.formation.half_width for one in self._parties]
        others.append(abs(formation.centre - self._route.centres[0]) - 1.5 * self._route.half_width)
        passing = routing.clearances(way, large_ones(obstacles)).min()
        traffic = self._surroundings.from_traffic(way[[0, -1]]).min()
        return float(min(routing.clearances(way[:1], obstacles)[0], passing, traffic, *others) - radius)


def _first_places(formation: Formation, rng: np.random.Generator) -> Array:
    """A few people stand in a ring, as they do to talk, or walk abreast."""
    count = len(formation.members)
    if count > 5:
        return formation.fill(rng)
    radius = 0.5 * SPACING / math.sin(math.pi / count) if count > 1 else 0.01
    return formation.centre + radius * np.exp(1j * (formation.axis + math.pi / 2 + math.tau * np.arange(count) / count))
