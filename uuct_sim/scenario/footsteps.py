"""Where people put their feet. A footprint is a place in the world, so a planted foot cannot slide.

The steps follow from how each person is moved and from nothing else. They therefore serve the
scenario's own crowd and people who are posed from outside alike.
"""

import cmath
import math

import numpy as np

from uuct_sim.compiled import Array, clamp, inlined, kernel, lerp, smoothstep

LEFT, RIGHT = 0, 1
TELEPORT_SPEED = 15.0  # m/s; someone moved faster than this was put there, and starts afresh
SLOWEST_CADENCE = 0.75  # cycles a second; slow people take short steps, not slow ones

WALKER = np.dtype(
    [
        ("place", np.complex128),
        ("velocity", np.complex128),
        ("lift", np.float64),  # metres above the ground; not zero only for people posed from outside
        ("heading", np.float64),
        ("stature", np.float64),
        ("quirk", np.float64),  # 0..1, different for everybody
        ("clock", np.float64),  # seconds since the person was put down
        ("phase", np.float64),  # of the gait cycle, 0..1; 0 is the left heel strike
        ("footprint", np.complex128, 2),  # under each ankle; in a swing, on its way to the next print
        ("foot_heading", np.float64, 2),
        ("toe_off", np.float64, 2),  # the phase, from its own heel strike, at which each foot lifts
    ],
    align=True,
)


def new_walkers(statures: list[float]) -> Array:
    """Walkers who are nowhere yet: their first `walk` puts them down."""
    walkers = np.zeros(len(statures), WALKER)
    walkers["stature"] = statures
    walkers["quirk"] = np.arange(len(statures)) * (math.sqrt(5) - 1) / 2 % 1
    walkers["place"] = 1e9
    return walkers


@inlined
def moving_share(speed: float) -> float:
    """0 standing, 1 walking or faster."""
    return smoothstep(0.0, 0.5, speed)


@inlined
def running_share(speed: float) -> float:
    """0 walking, 1 jogging."""
    return smoothstep(1.8, 2.4, speed)


@inlined
def cadence(speed: float, stature: float) -> float:
    """Gait cycles (two steps) a second."""
    walking = math.sqrt(1.35 * speed) / (0.8 * stature)
    return max(lerp(walking, 1.22 + 0.045 * speed, running_share(speed)), SLOWEST_CADENCE)


@inlined
def stance_share(speed: float, stature: float) -> float:
    """The share of a cycle that a foot spends on the ground."""
    stride = max(speed / cadence(speed, stature), 1e-6)
    return lerp(0.6, min(0.35, 0.41 * stature / stride), running_share(speed))


@inlined
def foot_phase(phase: float, foot: int) -> float:
    return (phase + 0.5 * foot) % 1


@inlined
def swing_progress(phase: float, toe_off: float) -> float:
    """0 throughout the stance, then rising to 1 at the heel strike."""
    return max(phase - toe_off, 0.0) / (1 - toe_off)


@inlined
def _rest(walker: np.void, foot: int, speed: float) -> tuple[complex, float]:
    """Where, and turned how, a foot would be under the body as it now is."""
    side, moving = 2 * foot - 1, moving_share(speed)
    width = walker["stature"] * (0.062 - 0.02 * moving - 0.008 * running_share(speed))
    stagger = (1 - moving) * side * 0.12 * (walker["quirk"] - 0.5)
    place = walker["place"] + complex(stagger, side * width) * cmath.rect(1.0, walker["heading"])
    return place, walker["heading"] + side * (0.22 - 0.14 * moving)


@inlined
def _turn_between(start: float, end: float) -> float:
    return (end - start + math.pi) % math.tau - math.pi


@inlined
def _put_down(walker: np.void) -> None:
    walker["velocity"], walker["clock"] = 0j, 0.0
    walker["phase"] = 0.05 if walker["quirk"] < 0.5 else 0.55
    for foot in (LEFT, RIGHT):
        walker["footprint"][foot], walker["foot_heading"][foot] = _rest(walker, foot, 0.0)
        walker["toe_off"][foot] = 0.6


@inlined
def _urge_to_step(walker: np.void, speed: float) -> float:
    """0 for someone at rest on both feet, 1 for someone who is moving, mid-step or standing awkwardly."""
    urge = smoothstep(0.02, 0.1, speed)
    for foot in (LEFT, RIGHT):
        if foot_phase(walker["phase"], foot) > walker["toe_off"][foot]:
            return 1.0
        place, heading = _rest(walker, foot, speed)
        urge = max(urge, smoothstep(0.1, 0.15, abs(place - walker["footprint"][foot])))
        urge = max(urge, smoothstep(0.4, 0.6, abs(_turn_between(walker["foot_heading"][foot], heading))))
    return urge


@inlined
def _haste(walker: np.void, speed: float, rate: float) -> float:
    """Above 1 where a sharp start or turn would otherwise leave a planted foot too far behind."""
    reach, strain = walker["stature"] * lerp(0.2, 0.36, min(speed / 1.8, 1.0)), 0.0
    for foot in (LEFT, RIGHT):
        stance_left = walker["toe_off"][foot] - foot_phase(walker["phase"], foot)
        if stance_left >= 0:
            at_lift = _rest(walker, foot, speed)[0] + walker["velocity"] * stance_left / rate
            stretch = (walker["footprint"][foot] - at_lift) * cmath.rect(1.0, -walker["heading"])
            strain = max(strain, math.hypot(stretch.real, 1.7 * stretch.imag) / reach)  # legs spread less sideways
    return clamp(1 + 3 * (strain - 1), 1.0, 2.0)


@inlined
def _step(walker: np.void, dt: float) -> None:
    speed, stature = abs(walker["velocity"]), walker["stature"]
    rate, stance = cadence(speed, stature), stance_share(speed, stature)
    # People put down together would march in step, so each takes their first cycle at their own rate.
    rate *= 1 + 0.9 * (2 * walker["quirk"] % 1) * smoothstep(1.2, 0.8, walker["clock"])
    rate *= _haste(walker, speed, rate)
    advance = rate * dt * _urge_to_step(walker, speed)
    for foot in (LEFT, RIGHT):
        before = foot_phase(walker["phase"], foot)
        if before <= walker["toe_off"][foot]:
            walker["toe_off"][foot] = max(stance, before)
        after, toe_off = min(before + advance, 1.0), walker["toe_off"][foot]
        if after > toe_off:
            # Aim where the body will be 39% into the coming stance, and cover this step's share of the way.
            place, heading = _rest(walker, foot, speed)
            place += walker["velocity"] * (1 - before - advance + 0.39 * stance) / rate
            done = smoothstep(0.0, 1.0, swing_progress(before, toe_off))
            share = (smoothstep(0.0, 1.0, swing_progress(after, toe_off)) - done) / max(1 - done, 1e-9)
            walker["footprint"][foot] += share * (place - walker["footprint"][foot])
            walker["foot_heading"][foot] += share * _turn_between(walker["foot_heading"][foot], heading)
        if after == 1.0:
            walker["toe_off"][foot] = stance
    walker["phase"] = (walker["phase"] + advance) % 1
    walker["clock"] += dt


@kernel
def walk(walkers: Array, places: Array, headings: Array, dt: float) -> None:
    """Move the walkers to `places` over `dt` seconds, and let their feet follow."""
    substeps = math.ceil(dt * 30 - 1e-6)
    for index in range(len(walkers)):
        walker = walkers[index]
        velocity = (places[index] - walker["place"]) / dt
        turn = _turn_between(walker["heading"], headings[index])
        if abs(velocity) > TELEPORT_SPEED:
            walker["place"], walker["heading"] = places[index], headings[index]
            _put_down(walker)
            continue
        for _ in range(substeps):
            walker["velocity"] += (velocity - walker["velocity"]) * min(dt / substeps / 0.08, 1.0)
            walker["place"] += velocity * dt / substeps
            walker["heading"] += turn / substeps
            _step(walker, dt / substeps)
