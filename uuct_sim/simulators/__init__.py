"""What a simulator is to the rest of the package, and how to open one."""

from collections.abc import Iterator
from contextlib import contextmanager

from uuct_sim.errors import UuctError
from uuct_sim.level import Level
from uuct_sim.simulators.protocol import Simulator

__all__ = ["Simulator", "open_simulator", "simulator_kind"]


def simulator_kind(address: str) -> str:
    """The kind of simulator that `--sim` names: "builtin" or "airsim"."""
    if address.lower() == "builtin":
        return "builtin"
    if address.lower().startswith("airsim://"):
        return "airsim"
    raise UuctError(f"Unknown simulator '{address}'. Give builtin, or airsim://HOST:PORT.")


@contextmanager
def open_simulator(address: str, level: Level, timeout: float = 60) -> Iterator[Simulator]:
    """`timeout` is the seconds that AirSim may take over any one call."""
    # Imported here so that each kind starts without loading the other.
    if simulator_kind(address) == "builtin":
        from uuct_sim.simulators.builtin.simulator import BuiltinSimulator

        yield BuiltinSimulator(level)
    else:
        from uuct_sim.simulators.airsim.simulator import connect

        with connect(address, level, timeout) as simulator:
            yield simulator
