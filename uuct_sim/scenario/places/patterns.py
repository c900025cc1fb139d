"""Building blocks of ground patterns. `texel` is the size of the spot that a value stands for, in metres."""

import math

import numpy as np

from uuct_sim.compiled import clamp, i32, inlined, lerp, u64

Rgb = tuple[float, float, float]


@inlined
def mix(first: Rgb, second: Rgb, share: float) -> Rgb:
    return (lerp(first[0], second[0], share), lerp(first[1], second[1], share), lerp(first[2], second[2], share))


@inlined
def scaled(colour: Rgb, gain: float) -> Rgb:
    return colour[0] * gain, colour[1] * gain, colour[2] * gain


@inlined
def fraction(value: float) -> float:
    return value - np.floor(value)


@inlined
def cell_dice(x: float, y: float) -> tuple[float, float, float]:
    """Three random numbers in 0..1 for the unit cell at (x, y). The multipliers are MurmurHash3's."""
    bits = u64(math.floor(x) * 73856093 + math.floor(y) * 19349663 + 83492791) * u64(0xFF51AFD7ED558CCD)
    bits = (bits ^ bits >> u64(33)) * u64(0xC4CEB9FE1A85EC53)
    low = u64(0xFFFF)
    return (i32(bits >> u64(48)) / 65536, i32(bits >> u64(32) & low) / 65536, i32(bits >> u64(16) & low) / 65536)


@inlined
def past_rectangle(x: float, y: float, half_x: float, half_y: float, rounding: float) -> float:
    """How far outside a rectangle with rounded corners a point is, counted from its middle. Negative inside."""
    past_x, past_y = abs(x) - half_x + rounding, abs(y) - half_y + rounding
    return math.sqrt(max(past_x, 0.0) ** 2 + max(past_y, 0.0) ** 2) + min(max(past_x, past_y), 0.0) - rounding


@inlined
def from_middle(position: float, period: float) -> float:
    """Of the period in which a position lies."""
    return (fraction(position / period) - 0.5) * period


@inlined
def inside(distance: float, texel: float) -> float:
    """The share of a texel within a shape, when its centre is `distance` inside the edge."""
    return clamp(distance / texel + 0.5, 0.0, 1.0)


@inlined
def line(distance: float, width: float, texel: float) -> float:
    """The share of a texel under a line whose middle is `distance` away."""
    return inside(width / 2 - abs(distance), texel) - inside(-width / 2 - abs(distance), texel)


@inlined
def _striped_up_to(position: float, duty: float) -> float:
    return np.floor(position) * duty + min(fraction(position), duty)


@inlined
def stripes(position: float, period: float, width: float, texel: float) -> float:
    """The share of a texel under lines centred on each multiple of `period`. Exact at any size, so no moiré."""
    duty, middle, half = width / period, (position + width / 2) / period, texel / 2 / period
    return (_striped_up_to(middle + half, duty) - _striped_up_to(middle - half, duty)) / (2 * half)
