"""The crowd: carries out the level's timeline, party by party."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from uuct_sim.compiled import Array
from uuct_sim.level import schema
from uuct_sim.randomness import generator
from uuct_sim.scenario import avoidance, routing
from uuct_sim.scenario.behaviours import Behaviour, Dispersal, Formation, Habits, Wandering
from uuct_sim.scenario.bystanders import Bystanders
from uuct_sim.scenario.flight import NEAR_PART_METRES, Subject
from uuct_sim.scenario.guide import Guide
from uuct_sim.scenario.motion import GOLDEN_ANGLE, as_rows, at_most, facing
from uuct_sim.scenario.places.surroundings import NO_OBSTACLES, Surroundings

USUAL_PACE = 1.3  # m/s, until the timeline says otherwise
PARTING_SPEED = 0.75  # m/s at which a part leaves or nears the main crowd
OBSTACLE_REACH = routing.PERSON_FORESIGHT + routing.PERSON_MARGIN
SETTLING_SECONDS, SETTLING_STEP = 4.0, 1 / 30


@dataclass
class Part:
    """People who split from the main crowd."""

    party: Behaviour
    side: int  # 1 is right of the main crowd, -1 is left
    gap: float
    own_velocity: complex | None  # set for a part that goes its own way
    returning: bool = False


class Crowd:
    """`places`, `velocities` and `headings` hold everybody's state at `time`."""

    velocities: Array
    headings: Array

    def __init__(self, level: schema.Level, surroundings: Surroundings, start_time: float) -> None:
        self._surroundings = surroundings
        self._bystanders: Bystanders | None = None
        self._settings = settings = level.crowd
        self._rng = generator(level.seed, "crowd")
        self._habits = Habits(settings.people, settings.spacing, self._rng)
        self.guide = Guide(settings, surroundings, generator(level.seed, "guide"))
        self._pace = self.guide.wanted_speed = USUAL_PACE
        self._spacings, self._reactions = self._habits.spacing, self._habits.reaction
        self._parts: list[Part] = []
        formation = self._formation(np.arange(settings.people), self.guide.position)
        self._main: Behaviour = formation
        self.places = formation.fill(self._rng)
        self._events = sorted(settings.timeline, key=lambda event: event.at)
        self._settle(start_time)

    @property
    def main(self) -> Array:
        """The people whom the ground truth follows at a split."""
        return self._main.members

    @property
    def half_width(self) -> float:
        return self._formation(self.main, 0j).half_width

    def add(self, bystanders: Bystanders) -> None:
        """They come after the crowd in every array, and avoid it as its own people avoid each other."""
        self._bystanders = bystanders
        self.places = np.concatenate([self.places, bystanders.places])
        self.velocities = np.concatenate([self.velocities, bystanders.velocities])
        self.headings = np.concatenate([self.headings, bystanders.headings])
        self._spacings = np.concatenate([self._spacings, bystanders.habits.spacing])
        self._reactions = np.concatenate([self._reactions, bystanders.habits.reaction])

    def as_subject(self) -> Subject:
        """The main crowd, with the parts that may still be in one group with it."""
        main = self.places[self.main]
        near = [main]
        for part in self._parts:
            places = self.places[part.party.members]
            way = places.mean() - main.mean()
            if ((places / way).real.min() - (main / way).real.max()) * abs(way) < NEAR_PART_METRES:
                near.append(places)
        velocity = complex(self.velocities[self.main].mean())
        return Subject(self.time, complex(main.mean()), velocity, self.guide.heading, np.concatenate(near))

    def step(self, dt: float, settling: bool = False) -> None:
        while self._events and self._events[0].at <= self.time + 1e-9:
            self._begin(self._events.pop(0))
        self.guide.step(self.time, dt)
        if isinstance(self._main, Formation):
            self._main.centre, self._main.velocity = self.guide.position, self.guide.velocity
            self._main.turn_towards(self.guide.heading, dt)
        for part in list(self._parts):
            self._lead(part, dt)

        wanted = np.empty_like(self.places)
        for party in (self._main, *(part.party for part in self._parts)):
            wanted[party.members] = party.wanted(self.places[party.members], self._habits, self.time)
        if self._bystanders:
            others = np.s_[self._settings.people :]
            wanted[others] = self._bystanders.wanted(self.places[others], self.time, dt)
        pairs = avoidance.neighbours(self.places, self._settings.spacing)
        obstacles = NO_OBSTACLES if settling else self._surroundings.obstacles_near(self.places, OBSTACLE_REACH)
        avoidance.advance(
            self.places, self.velocities, self.headings, wanted, pairs, self._spacings, self._reactions, obstacles, dt
        )
        self.time += dt

    def _settle(self, start_time: float) -> None:
        """Run unseen for a while, so that the first frame shows a crowd that is already under way."""
        self.time = start_time - SETTLING_SECONDS
        opening = schema.Walk | schema.Jog | schema.Stop | schema.Wander
        while self._events and self._events[0].at == 0 and isinstance(self._events[0], opening):
            self._begin(self._events.pop(0))
        self.guide.speed = self.guide.wanted_speed
        self.velocities = np.full(len(self.places), self.guide.velocity)
        self.headings = self.guide.heading + self._rng.normal(0, 0.6, len(self.places))
        for _ in range(round(SETTLING_SECONDS / SETTLING_STEP)):
            self.step(SETTLING_STEP, settling=True)
        self.time = start_time
        back_to_start = self.guide.start + self.guide.velocity * start_time - self.guide.position
        self.guide.position += back_to_start
        self.places += back_to_start
        self._make_room()

    def _make_room(self) -> None:
        """Move whoever would start inside an obstacle to the nearest free spot."""
        blocked = np.flatnonzero(self._clearances(self.places) < routing.BODY)
        if len(blocked):
            order = np.arange(40 * len(blocked) + 4 * len(self.places))
            spots = self.guide.position + 0.5 * np.sqrt(order) * np.exp(1j * GOLDEN_ANGLE * order)
            spots = spots[self._clearances(spots) > routing.PERSON_MARGIN]
            spots = spots[cKDTree(as_rows(self.places)).query(as_rows(spots))[0] > avoidance.PASSING]
            self.places[blocked[: len(spots)]] = spots[: len(blocked)]

    def _clearances(self, places: Array) -> Array:
        return routing.clearances(places, self._surroundings.obstacles_near(places, OBSTACLE_REACH))

    def _formation(self, members: Array, centre: complex) -> Formation:
        return Formation(members, centre, self.guide.heading, self._settings.spacing, self._settings.elongation)

    def _gather(self, members: Array) -> Formation:
        """A formation around where these people now are."""
        return self._formation(members, complex(self.places[members].mean()))

    def _gather_main(self, members: Array) -> None:
        self._main = formation = self._gather(members)
        self.guide.position = formation.centre

    def _begin(self, event: schema.Event) -> None:
        match event:
            case schema.Walk() | schema.Jog():
                self._pace = event.speed
                self._march(self._pace)
            case schema.Resume():
                self._march(self._pace)
            case schema.Stop():
                self._stop()
            case schema.Split():
                self._split(event)
            case schema.Merge():
                self._march(self.guide.wanted_speed)
                for part in self._parts:
                    part.party, part.returning = self._gather(part.party.members), True
            case schema.Disperse():
                self._disperse(event.distance)
            case schema.Wander():
                self.guide.wanted_speed = 0.0
                self._main = Wandering(self.main, self.places[self.main], event.room, event.speed, self._rng)

    def _march(self, speed: float) -> None:
        if not isinstance(self._main, Formation):
            self._gather_main(self.main)
        self.guide.wanted_speed = speed

    def _stop(self) -> None:
        self.guide.wanted_speed = 0.0
        if not isinstance(self._main, Formation):  # scattered people stand where they are
            self._main = Dispersal(self.main, self.places[self.main], 0j, 0.0, self._rng)

    def _split(self, event: schema.Split) -> None:
        leaving = min(max(round(event.share * len(self.main)), 1), (len(self.main) - 1) // 2)
        if leaving == 0:  # one or two people have no smaller part
            return
        side = {"left": -1, "right": 1}.get(event.side) or int(self._rng.choice([-1, 1]))
        sideways = side * (self.places[self.main] / facing(self.guide.heading)).imag
        outermost_first = self.main[np.argsort(-sideways)]
        self._gather_main(np.sort(outermost_first[leaving:]))
        party = self._gather(np.sort(outermost_first[:leaving]))
        party.velocity = self.guide.velocity
        own_velocity = None
        if event.turn is not None:
            own_velocity = self._pace * facing(self.guide.heading + side * np.radians(event.turn))
        self._parts.append(Part(party, side, event.gap, own_velocity))

    def _disperse(self, distance: float) -> None:
        for part in self._parts:
            places = self.places[part.party.members]
            away = places.mean() - self.places[self.main].mean()
            part.party = Dispersal(part.party.members, places, 1.6 * away / abs(away), distance, self._rng)
        if not self._parts:
            self.guide.wanted_speed = 0.0
            self._main = Dispersal(self.main, self.places[self.main], 0j, distance, self._rng)

    def _lead(self, part: Part, dt: float) -> None:
        """Move a part's formation: its own way, to its place beside the main crowd, or back into it."""
        party = part.party
        if not isinstance(party, Formation):
            return
        touching = party.half_width + self.half_width
        to_main = self.guide.position - party.centre
        if part.returning and abs(to_main) < touching:
            self._parts = [other for other in self._parts if other is not part]
            self._gather_main(np.union1d(self.main, party.members))
            return
        if part.returning:
            velocity = self.guide.velocity + PARTING_SPEED * to_main / abs(to_main)
        elif part.own_velocity is not None:
            velocity = part.own_velocity
        else:
            beside = part.side * 1j * facing(self.guide.heading) * (touching + part.gap)
            velocity = self.guide.velocity + at_most(0.5 * (to_main + beside), PARTING_SPEED)
        velocity = routing.lead_round(self._surroundings, party.centre, party.velocity, velocity)
        party.velocity += at_most(velocity - party.velocity, 1.5 * dt)
        party.centre += party.velocity * dt
        party.turn_towards(self.guide.heading, dt)
