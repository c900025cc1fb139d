import numpy as np

from tests.builtin.test_renderer import HEIGHT, LENS, WIDTH, away, looking, stage
from uuct_sim.geometry import Intrinsics
from uuct_sim.simulators.builtin.renderer import Renderer


def test_clouds_do_not_depend_on_where_the_horizon_falls_among_the_blocks():
    scene, walkers = stage(people=1)
    renderer, camera = Renderer(scene, WIDTH, HEIGHT), looking(0, 0, 100, 0, 0)

    def sky(shift):
        lens = Intrinsics(LENS.fx, LENS.fy, LENS.cx, LENS.cy + shift)
        return renderer.render(camera, lens, away(walkers)).colour[shift : shift + HEIGHT // 2].astype(int)

    assert max(np.abs(sky(shift) - sky(0)).max() for shift in range(4, 32, 4)) <= 2
