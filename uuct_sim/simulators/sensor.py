"""A real camera's faults: motion blur, drifting exposure and noise. They change only the colour."""

from functools import cache

import cv2
import numpy as np

from uuct_sim.compiled import Array, clamp, f32, i32, inlined, kernel, u32, u64
from uuct_sim.geometry import Intrinsics, Pose
from uuct_sim.level import Level
from uuct_sim.randomness import generator
from uuct_sim.scenario.motion import Wobble
from uuct_sim.simulators.builtin.light import blend, film, radiance_of_bytes

NOISE_PIXELS, NOISE_STEPS = 1 << 20, 28  # steps of the stored bytes to a standard deviation
MID_GREY = 128
BLOCK_WIDTH, BLOCK_HEIGHT = 32, 4  # pixels that are taken to move alike
LONGEST_SMEAR = 128  # pixels
_MARGIN = LONGEST_SMEAR // 2 + BLOCK_WIDTH + 2


@cache
def _noise(channels: int) -> Array:
    """For each of many pixels, a deviation of each channel with unit variance, most of it shared."""
    rng = np.random.default_rng(3)
    deviations = 0.85 * rng.standard_normal((NOISE_PIXELS, 1), f32) + 0.527 * rng.standard_normal(
        (NOISE_PIXELS, 4), f32
    )
    return np.rint(NOISE_STEPS * deviations[:, :channels]).clip(-127, 127).astype(np.int8).ravel()


class Sensor:
    """What it does to a frame depends only on the seed and the frame's number."""

    def __init__(self, level: Level) -> None:
        self._seed, self._camera = level.seed, level.camera
        self._drift = Wobble(generator(level.seed, "exposure"), 1, shortest=4, longest=20)

    def develop(self, colour: Array, index: int) -> Array:
        """`colour` has three or four bytes a pixel."""
        height, width, channels = colour.shape
        if self._camera.exposure_drift:
            stops = self._camera.exposure_drift * np.clip(self._drift(index / self._camera.fps)[0], -1, 1)
            colour = cv2.LUT(colour, np.rint(film(radiance_of_bytes() * 2**stops)).astype(np.uint8))
        if self._camera.noise:
            starts = channels * generator(self._seed, "noise", index).integers(NOISE_PIXELS - width, size=height)
            rows = np.ascontiguousarray(colour).reshape(height, -1)
            colour = _add_noise(rows, f32(self._camera.noise / NOISE_STEPS), _noise(channels), starts).reshape(
                colour.shape
            )
        return colour


@kernel
def _add_noise(rows: Array, strength: float, noise: Array, starts: Array) -> Array:
    noisy = np.empty(rows.shape, np.uint8)
    for row in range(len(rows)):
        clean, deviations, out = rows[row], noise[starts[row] :], noisy[row]
        for i in range(len(clean)):
            # A tenth of the variance at mid-grey is read noise. The rest grows with the light, up to there.
            spread = np.sqrt(min(f32(0.1) + f32(0.9 / MID_GREY) * f32(clean[i]), f32(1)))
            out[i] = i32(clamp(f32(clean[i]) + strength * spread * f32(deviations[i]) + f32(0.5), f32(0), f32(255)))
    return noisy


def blur(colour: Array, depth_cm: Array, camera: Pose, sweep: tuple[Pose, Pose], lens: Intrinsics) -> Array:
    """Smear each pixel along the path that its point takes while the shutter is open, with the frame's pose halfway."""
    projection = lens.projection(camera)
    to_world = np.linalg.inv(np.vstack([projection, [0, 0, 0, 1]]))
    change = (lens.projection(sweep[1]) - lens.projection(sweep[0])) @ to_world
    padded = cv2.copyMakeBorder(colour, *[_MARGIN] * 4, cv2.BORDER_REPLICATE).view(np.uint32)[..., 0]
    return _smear(padded, depth_cm, change).view(np.uint8).reshape(colour.shape)


@inlined
def _motion(change: Array, depth_cm: Array, left: int, top: int) -> tuple[float, float]:
    """Of a block. `change` takes (column, row, 1, 1 / depth) to the change in (column, row, 1)."""
    height, width = depth_cm.shape
    column, row = min(left + BLOCK_WIDTH // 2, width - 1), min(top + BLOCK_HEIGHT // 2, height - 1)
    nearness = 100 / depth_cm[row, column] if depth_cm[row, column] else 0.0
    right = change[0, 0] * column + change[0, 1] * row + change[0, 2] + change[0, 3] * nearness
    down = change[1, 0] * column + change[1, 1] * row + change[1, 2] + change[1, 3] * nearness
    deeper = change[2, 0] * column + change[2, 1] * row + change[2, 2] + change[2, 3] * nearness
    right, down = right - column * deeper, down - row * deeper
    within_reach = min(LONGEST_SMEAR / (max(abs(right), abs(down)) + 1e-9), 1.0)
    return right * within_reach, down * within_reach


@inlined
def _add_tap(pixels: Array, stride: int, x: int, y: int, sums: Array) -> None:
    """Add the block at x and y, in 256ths of a pixel. A sum holds blue, red and green in 16-bit fields."""
    across, down = u32(x & 255), u32(y & 255)
    for row in range(BLOCK_HEIGHT):
        first = u64(((y >> 8) + row) * stride + (x >> 8))
        for column in range(BLOCK_WIDTH):
            at, below, one = first + u64(column), first + u64(column + stride), u64(1)
            upper, lower = (
                blend(pixels[at], pixels[at + one], across),
                blend(pixels[below], pixels[below + one], across),
            )
            pixel = u64(blend(upper, lower, down))
            sums[u64(row * BLOCK_WIDTH + column)] += pixel & u64(0xFF00FF) | (pixel & u64(0xFF00)) << u64(24)


@kernel
def _smear(padded: Array, depth_cm: Array, change: Array) -> Array:
    height, width = depth_cm.shape
    smeared, sums = np.empty((height, width), np.uint32), np.empty(BLOCK_WIDTH * BLOCK_HEIGHT, np.uint64)
    pixels = padded.reshape(-1)
    for top in range(0, height, BLOCK_HEIGHT):
        for left in range(0, width, BLOCK_WIDTH):
            right, down = _motion(change, depth_cm, left, top)
            taps = int(max(abs(right), abs(down)) / 1.3) + 2
            sums.fill(0)
            for tap in range(taps):
                share = (tap + 0.5) / taps - 0.5
                x, y = _MARGIN + left + share * right, _MARGIN + top + share * down
                _add_tap(pixels, padded.shape[1], int(256 * x + 0.5), int(256 * y + 0.5), sums)
            each = f32(1 / taps)
            for row in range(min(BLOCK_HEIGHT, height - top)):
                for column in range(min(BLOCK_WIDTH, width - left)):
                    total = sums[u64(row * BLOCK_WIDTH + column)]
                    blue, red, green = _mean(total, 0, each), _mean(total, 1, each), _mean(total, 2, each)
                    smeared[u64(top + row), u64(left + column)] = red << 16 | green << 8 | blue
    return smeared


@inlined
def _mean(total: int, field: int, each: float) -> int:
    return i32(f32(i32(total >> u64(16 * field) & u64(0xFFFF))) * each + f32(0.5))
