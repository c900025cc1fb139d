"""`uuct serve`: the built-in world behind AirSim's protocol."""

from collections.abc import Mapping
from typing import Any

from uuct_sim.errors import UuctError, suggest
from uuct_sim.garbage import rare_collections
from uuct_sim.level import LevelSource, load_level
from uuct_sim.pipelines.running import compile_notice
from uuct_sim.server.api import Api
from uuct_sim.server.transport import Server
from uuct_sim.server.world import World
from uuct_sim.simulators.airsim.wire import DEFAULT_PORT

__all__ = ["Server", "serve"]


def _choice(what: str, given: str, known: tuple[str, ...]) -> str:
    if given.lower() not in known:
        raise UuctError(f"Unknown {what} '{given}'. {suggest(given, known)}")
    return given.lower()


@rare_collections()
def serve(
    level: LevelSource,
    *,
    crowd: str = "own",
    host: str = "127.0.0.1",
    port: int = DEFAULT_PORT,
    seed: int = 0,
    size: tuple[int, int] | None = None,
    people: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    mode: str = "Multirotor",
    progress: bool = True,
) -> Server:
    """Start serving in a background thread. Use the result in a `with` block, or `close` it.

    `mode` is AirSim's SimMode: "Multirotor", or "ComputerVision", which cannot step frames.
    """
    resolved = load_level(level, seed=seed, size=size, people=people, overrides=overrides)
    posed = _choice("crowd", crowd, ("own", "posed")) == "posed"
    multirotor = _choice("mode", mode, ("multirotor", "computervision")) == "multirotor"

    def other_map(name: str) -> World:
        size = resolved.camera.width, resolved.camera.height
        return World(load_level(name, seed=seed, size=size, people=people), posed, multirotor, host, other_map)

    def make_api() -> Api:
        with compile_notice(progress):
            return Api(World(resolved, posed, multirotor, host, other_map))

    return Server(host, port, make_api)
