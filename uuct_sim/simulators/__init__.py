"""What a simulator is to the rest of the package, and how to open one."""

from collections.abc import Iterator
from contextlib import contextmanager

from uuct_sim.errors import UuctError
from uuct_sim.level import Level
from uuct_sim.simulators.abilities import require_able
from uuct_sim.simulators.protocol import Simulator

__all__ = ["Simulator", "distinct_simulators", "open_simulator", "require_able", "simulator_kind"]


def simulator_kind(address: str) -> str:
    """The kind of simulator that `--sim` names: "builtin" or "airsim"."""
    if address.lower() == "builtin":
        return "builtin"
    if address.lower().startswith("airsim://"):
        return "airsim"
    raise UuctError(f"Unknown simulator '{address}'. Give builtin, or airsim://HOST:PORT.")


def distinct_simulators(addresses: list[str]) -> list[str]:
    """Two captures from one AirSim would move each other's camera, so an instance counts once."""
    from uuct_sim.simulators.airsim.rpc import host_and_port

    kinds = set(map(simulator_kind, addresses or [""]))
    if len(kinds) > 1:
        raise UuctError("A suite comes from one kind of simulator. Give --sim builtin, or only AirSim addresses.")
    if kinds == {"builtin"}:
        return ["builtin"]
    instances = {}
    for address in addresses:
        host, port = host_and_port(address)
        instances["127.0.0.1" if host == "localhost" else host, port] = address
    return list(instances.values())


@contextmanager
def open_simulator(address: str, level: Level, timeout: float = 60, colour: bool = True) -> Iterator[Simulator]:
    """`timeout` is the seconds that AirSim may take over any one call. Without `colour`, frames may lack it."""
    # Imported here so that each kind starts without loading the other.
    if simulator_kind(address) == "builtin":
        from uuct_sim.simulators.builtin.simulator import BuiltinSimulator

        yield BuiltinSimulator(level, colour)
    else:
        from uuct_sim.simulators.airsim.simulator import connect

        with connect(address, level, timeout) as simulator:
            yield simulator
