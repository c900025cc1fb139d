"""Who and what is where, when: the crowd and the UAV, in metres and seconds. No pixels.

Inside this package a point on the ground is a complex number, x + iy, in AirSim's axes. Multiplying by
`facing(angle)` turns it right by that angle, so `1j * ahead` points to the right of `ahead`.
"""

from uuct_sim.scenario.playback import Scenario, State

__all__ = ["Scenario", "State"]
