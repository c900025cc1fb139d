"""Answers AirSim 1.8's calls, with its error texts. There are no calls of our own."""

import threading
from typing import Any

from uuct_sim.server import camera_calls, flight_calls, weather_calls, world_calls  # noqa: F401  (they fill METHODS)
from uuct_sim.server.arguments import CallFailed
from uuct_sim.server.calls import METHODS
from uuct_sim.server.world import World


class Api:
    def __init__(self, world: World) -> None:
        self.world = world
        self._lock = threading.Lock()

    def answer(self, name: str, arguments: list[Any]) -> tuple[str | None, Any]:
        """The error and the result of a call."""
        count, method = len(arguments), METHODS.get(name)
        if method is None or (method.multirotor_only and not self.world.multirotor):
            return f"rpclib: server could not find function '{name}' with argument count {count}.", None
        if count != len(method.readers):  # rpclib has the two numbers the wrong way round
            return (
                f"rpclib: client error C0002: Function '{name}' was called with an invalid number of arguments. "
                f"Expected: {count}, got: {len(method.readers)}"
            ), None
        try:
            values = [read(argument) for read, argument in zip(method.readers, arguments, strict=True)]
            with self._lock:
                self.world.catch_up()
                return None, method.handler(self.world, *values)
        except CallFailed as error:
            return (
                f"rpclib: function '{name}' (called with {count} arg(s)) threw an exception. "
                f"The exception contained this information: {error}."
            ), None

    def keep_time(self) -> None:
        """The world moves only when something looks at it, so a call that waits must keep looking."""
        with self._lock:
            self.world.catch_up()

    def change_world(self, world: World) -> None:
        with self._lock:
            self.world.drone.cancel()
            self.world = world
