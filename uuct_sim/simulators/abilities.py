"""What each kind of simulator cannot do. A level that asks for it is refused, with the key named."""

from collections.abc import Iterator

from uuct_sim.errors import UuctError
from uuct_sim.level import Level, schema
from uuct_sim.simulators.airsim.wire import MOST_IDS

_USE_AIRSIM = "Give --sim airsim://HOST:PORT."
_USE_BUILTIN = "Leave it out, or use the built-in simulator."


def require_able(kind: str, level: Level) -> None:
    for refusal in _beyond_builtin(level) if kind == "builtin" else _beyond_airsim(level):
        raise UuctError(refusal)


def _beyond_builtin(level: Level) -> Iterator[str]:
    if level.uav.flight == "real":
        yield f'uav.flight = "real" needs AirSim\'s flight controller. {_USE_AIRSIM}'
    if level.unreal.map and level.crowd.driver == "unreal":
        yield f"This level's people belong to the Unreal map {level.unreal.map} (unreal.map). {_USE_AIRSIM}"


def _beyond_airsim(level: Level) -> Iterator[str]:
    if level.place.kind != "none":
        yield f"AirSim cannot build place.kind: its scenery is the Unreal map's. {_USE_BUILTIN}"
    if level.light.overcast:
        yield f"AirSim has no call for light.overcast. {_USE_BUILTIN}"
    if level.camera.shutter:
        yield f"AirSim takes each picture while paused, so it cannot give camera.shutter. {_USE_BUILTIN}"
    dressed: dict[str, schema.People] = {"crowd": level.crowd}
    dressed |= {f"bystanders.{number}": entry for number, entry in enumerate(level.bystanders)}
    for table, people in dressed.items():
        for key in ("children", "uniform", "lookalike"):
            if getattr(people, key, None) not in (None, 0, "none"):
                yield f"AirSim cannot change how the map's actors look, as {table}.{key} asks. {_USE_BUILTIN}"
    if level.bystander_ids and level.crowd.driver == "unreal":
        yield 'bystanders need crowd.driver = "posed". A map that moves its own people decides who is there.'
    if level.bystander_ids and level.people > MOST_IDS:
        yield f"bystanders need an id each, and AirSim has {MOST_IDS}, not {level.people}. Lower their number."
