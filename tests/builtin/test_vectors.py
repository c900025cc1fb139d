import numba
import numpy as np

from uuct_sim.simulators.builtin import vectors as v
from uuct_sim.simulators.builtin.light import blend
from uuct_sim.simulators.builtin.vectors import LANES


@numba.njit
def work_out(floats, integers, texels, starts, float_results, integer_results):
    a, b, n = v.load(floats, 0, LANES), v.load(floats, 3, LANES), v.load(integers, 0, LANES)
    chosen = v.where((a > b) & (b >= -1) | (a <= -2) & (a < b), a, 7)
    for row, result in enumerate((1 - a * b + 2 / b, chosen, min(a, b), max(a, 0), v.as_floats(n))):
        v.store(float_results, row * LANES, result)
    for row, result in enumerate((v.truncate(a), n >> 2, n << 3 | 5, min(n, 4) * 3 - n, v.take(n, n & LANES - 1))):
        v.store(integer_results, row * LANES, result)
    pairs = v.load_pairs(texels, 5, starts, 1)
    v.store(texels, 0, blend(v.every(pairs, 2, 0), v.every(pairs, 2, 1), v.as_u32(n & 255)))
    return v.lane(b, 2)


def test_vectors_work_as_arrays_do():
    rng = np.random.default_rng(0)
    for _ in range(20):
        floats, n = rng.normal(0, 3, LANES + 3).astype(np.float32), rng.integers(-999, 999, LANES, np.int32)
        texels, starts = rng.integers(1 << 32, size=99, dtype=np.uint32), rng.integers(90, size=99, dtype=np.uint32)
        a, b, lefts = floats[:LANES], floats[3:], 5 + starts[1 : LANES + 1]
        left, right = (texels[lefts + step].view(np.uint8).reshape(LANES, 4).astype(int) for step in (0, 1))
        float_results, integer_results = np.zeros((5, LANES), np.float32), np.zeros((5, LANES), np.int32)

        assert work_out(floats, n, texels, starts, float_results, integer_results) == b[2]

        chosen = np.where((a > b) & (b >= -1) | (a <= -2) & (a < b), a, 7)
        expected = [1 - a * b + 2 / b, chosen, np.minimum(a, b), np.maximum(a, 0), n]
        np.testing.assert_allclose(float_results, expected, rtol=1e-5, atol=1e-5)
        expected = [np.trunc(a), n >> 2, n << 3 | 5, np.minimum(n, 4) * 3 - n, n[n & LANES - 1]]
        np.testing.assert_array_equal(integer_results, expected)
        mixed = left + (right - left) * (n[:, None] & 255) / 256
        np.testing.assert_array_equal(texels[:LANES].view(np.uint8).reshape(LANES, 4), np.floor(mixed + 0.5))
