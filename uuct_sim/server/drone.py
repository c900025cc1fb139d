"""A simple multirotor: it reaches a commanded velocity with some delay, and tilts to do so.

A manoeuvre is a generator that yields a `Command` for each step of time, and returns whether it succeeded.
"""

import math
import threading
from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from uuct_sim.geometry import Floats, Pose, shortened
from uuct_sim.scenario.motion import at_most, shortest_turn

GRAVITY = 9.81
RESTING_Z = -0.1
RESPONSE_SECONDS, TOP_ACCELERATION = 0.8, 6.0
TOP_SPEED, TOP_YAW_RATE = 30.0, math.radians(120)
TAKEOFF_HEIGHT, ARRIVED_WITHIN = 2.0, 0.15
LONGEST_STEP = 0.02  # seconds


class YawMode(NamedTuple):
    is_rate: bool = True
    degrees: float = 0.0  # or degrees a second


class Command(NamedTuple):
    velocity: Floats
    yaw: YawMode = YawMode()
    face_forward: bool = False  # then the yaw counts from the direction of travel


Manoeuvre = Generator[Command, None, bool]


class Move:
    """A manoeuvre under way. Its call is answered when it ends."""

    def __init__(self, manoeuvre: Manoeuvre) -> None:
        self.manoeuvre = manoeuvre
        self.ended = threading.Event()
        self.succeeded = False


class Drone:
    """Left alone it stays where it is, in the air too, so that it can be posed as well as flown."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._move: Move | None = None
        self.reset()

    def reset(self) -> None:
        self.cancel()
        self.api_control, self.armed = False, True
        self.teleport(Pose.from_angles((0, 0, RESTING_Z)))
        self.velocity, self.acceleration, self.yaw_rate = np.zeros(3), np.zeros(3), 0.0

    @property
    def flying(self) -> bool:
        return bool(self.position[2] < RESTING_Z - 0.02)

    @property
    def position(self) -> Floats:
        return self.pose.position

    def teleport(self, pose: Pose) -> None:
        x, y, _ = pose.rotation.as_matrix()[:, 0]
        self.pose, self.yaw = pose, math.atan2(y, x)

    def start(self, manoeuvre: Manoeuvre) -> Move:
        """A new move cancels the one before. With no control, or no motors, it fails at once."""
        self.cancel()
        self._move = move = Move(manoeuvre)
        if not (self.api_control and self.armed):
            self.cancel()
        return move

    def cancel(self) -> None:
        if self._move is not None:
            self._move.ended.set()
        self._move = None

    def fly(self, seconds: float) -> None:
        steps = math.ceil(seconds / LONGEST_STEP)
        for step in range(steps):
            if self._move is None and not self.velocity.any():
                self.seconds += (steps - step) * seconds / steps
                return
            self._obey(self._next_command(), seconds / steps)
            self.seconds += seconds / steps

    def _next_command(self) -> Command:
        if self._move is not None:
            try:
                return next(self._move.manoeuvre)
            except StopIteration as end:
                self._move.succeeded = end.value
                self.cancel()
        return Command(np.zeros(3))

    def _obey(self, command: Command, dt: float) -> None:
        wanted = shortened(command.velocity, TOP_SPEED)
        self.acceleration = shortened((wanted - self.velocity) / RESPONSE_SECONDS, TOP_ACCELERATION)
        self.velocity = self.velocity + self.acceleration * dt
        position = self.position + self.velocity * dt
        on_ground = position[2] >= RESTING_Z
        if on_ground or (self._move is None and np.linalg.norm(self.velocity) < 0.01):
            position[2] = min(position[2], RESTING_Z)
            self.velocity, self.acceleration = np.zeros(3), np.zeros(3)

        angle = math.radians(command.yaw.degrees)
        if command.face_forward and wanted[:2].any():
            rate = 3 * shortest_turn(math.atan2(wanted[1], wanted[0]) + angle - self.yaw)
        else:
            rate = angle if command.yaw.is_rate else 3 * shortest_turn(angle - self.yaw)
        self.yaw_rate = at_most(rate, TOP_YAW_RATE)
        self.yaw += self.yaw_rate * dt
        push = complex(*self.acceleration[:2]) * complex(math.cos(self.yaw), -math.sin(self.yaw)) / GRAVITY
        self.pose = Pose.from_angles(position, self.yaw, math.atan(push.real), math.atan(push.imag))

    def hold(self, command: Command, seconds: float, z: float | None = None) -> Manoeuvre:
        """A velocity for a time; with `z`, at that height."""
        end = self.seconds + seconds
        while self.seconds < end:
            climb = [0, 0, 0 if z is None else at_most(0.4 * (z - self.position[2]), 5)]
            yield command._replace(velocity=command.velocity + climb)
        return True

    def travel(self, path: list[Floats], speed: float, timeout: float, steering: Command) -> Manoeuvre:
        """Through the points, slowing for the last. `steering` gives the yaw."""
        end = self.seconds + timeout
        for index, point in enumerate(path, 1):
            is_last = index == len(path)
            while np.linalg.norm(way := point - self.position) > (ARRIVED_WITHIN if is_last else 0.3 + 0.6 * speed):
                if self.seconds > end:
                    return False
                wanted = shortened(way * (1.0 if is_last else 1e3), speed)
                yield steering._replace(velocity=wanted + 2 * (wanted - self.velocity))
        yield from self.stop()
        return True

    def stop(self) -> Manoeuvre:
        while np.linalg.norm(self.velocity) > 0.03:
            yield Command(-3 * self.velocity)
        return True

    def land(self, timeout: float) -> Manoeuvre:
        end = self.seconds + timeout
        while self.position[2] < RESTING_Z and self.seconds < end:
            yield Command(np.array([0, 0, min(0.4 - 0.4 * self.position[2], 3)]))
        return not self.flying

    def turn_to(self, degrees: float, margin: float, timeout: float) -> Manoeuvre:
        end = self.seconds + timeout
        while abs(shortest_turn(math.radians(degrees) - self.yaw)) > math.radians(max(margin, 0.01)):
            if self.seconds > end:
                return False
            yield Command(np.zeros(3), YawMode(False, degrees))
        return True
