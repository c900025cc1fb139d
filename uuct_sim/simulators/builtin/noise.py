"""Tileable noise, from which ground, clouds and cloth get their unevenness."""

import math
from functools import cache

import cv2
import numpy as np
from skimage import data

from uuct_sim.compiled import Array, clamp, i32, inlined, lean_kernel
from uuct_sim.simulators.builtin.sampling import Mapping, Taps, interpolate, locate
from uuct_sim.simulators.builtin.vectors import LANES, store

SIZE, MIPS = 512, 10
STRIDE = SIZE + 1  # the first row and column are repeated at the end
GENERAL, BLADES = 0, 1  # the two textures
SOFT, CLOUDY, ROUGH, GRIT = range(4)  # the channels of GENERAL; BLADES has only the first


@cache
def general_noise() -> Array:
    """SIZE x SIZE x 4 bytes around 128. GRIT is scikit-image's gravel photograph (CC0)."""
    rng = np.random.default_rng(1)
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(SIZE, 1 / SIZE), np.fft.fftfreq(SIZE, 1 / SIZE)))
    channels = [
        np.fft.irfft2(np.fft.rfft2(rng.normal(size=(SIZE, SIZE))) * (frequency > 2) / (frequency + 4) ** falloff)
        for falloff in (2.1, 1.9, 1.15)
    ]
    channels.append(data.gravel().astype(float))
    spread = np.dstack([(channel - channel.mean()) / channel.std() for channel in channels])
    return (255 * (0.5 + 0.17 * spread).clip(0, 1)).astype(np.uint8)


@cache
def noise_textures() -> Array:
    """Every mip level of both textures, end to end. BLADES is scikit-image's grass photograph (CC0)."""
    texels = np.zeros((2, MIPS, STRIDE, STRIDE, 4), np.uint8)
    for texture, image in enumerate([general_noise(), np.dstack([data.grass()] * 4)]):
        for mip in range(MIPS):
            size = SIZE >> mip
            shrunk = cv2.resize(image, (size, size), interpolation=cv2.INTER_AREA)
            texels[texture, mip, : size + 1, : size + 1] = np.pad(shrunk, [(0, 1), (0, 1), (0, 0)], "wrap")
    return texels.view(np.uint32).ravel()


@inlined
def channel(packed: int, which: int) -> float:
    """One channel of a noise sample, in -1..1."""
    return i32(packed >> 8 * which & 255) / 127.5 - 1


@lean_kernel
def sample(textures: Array, texture: int, repeats: Mapping, step: float, width: int, taps: Taps, out: Array) -> None:
    """Fill `out`, in rows of `width`. `repeats` counts periods of the texture; a pixel is `step` of one."""
    mip = int(clamp(math.log2(step * SIZE) + 0.1, 0.0, MIPS - 1.0))
    size = SIZE >> mip
    (u_x, u_y, u_0), (v_x, v_y, v_0), w = repeats
    # Whole periods are dropped to keep 32 bits enough, and a few are added back to stay positive.
    spare = math.ceil(step * len(out) / width + step * width) + 1
    u_shift = spare - math.floor(u_0 / w[2]) - 0.5 / size
    v_shift = spare - math.floor(v_0 / w[2]) - 0.5 / size
    u = size * (u_x + u_shift * w[0]), size * (u_y + u_shift * w[1]), size * (u_0 + u_shift * w[2])
    v = size * (v_x + v_shift * w[0]), size * (v_y + v_shift * w[1]), size * (v_0 + v_shift * w[2])
    page = (texture * MIPS + mip) * STRIDE * STRIDE
    for row in range(len(out) // width):
        for left in range(0, width, LANES):
            x, y = locate((u, v, w), width, row, left, taps)
            store(taps.starts, row * width + left, page + (y & size - 1) * STRIDE + (x & size - 1))
    for row in range(len(out) // width):
        for first in range(row * width, (row + 1) * width, LANES):
            store(out, first, interpolate(textures, STRIDE, taps, first))
