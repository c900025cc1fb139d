import gc

import pytest

import uuct_sim
from uuct_sim.garbage import THRESHOLD, rare_collections


@pytest.fixture(autouse=True)
def _own_thresholds():
    before = gc.get_threshold()
    gc.set_threshold(900, 11, 12)
    yield
    gc.set_threshold(*before)


def test_a_call_collects_rarely_and_leaves_the_settings_as_they_were_even_if_it_fails(tmp_path):
    seen = set()

    class Folder:
        def __fspath__(self):
            seen.add(gc.get_threshold())
            return str(tmp_path)

    with pytest.raises(uuct_sim.UuctError):
        uuct_sim.check(Folder())
    assert (seen, gc.get_threshold()) == ({(THRESHOLD, 11, 12)}, (900, 11, 12))


def test_blocks_may_end_in_the_order_in_which_they_began():
    blocks = [rare_collections(), rare_collections()]
    for block in blocks:
        block.__enter__()
    for block in blocks:
        block.__exit__(None, None, None)
    assert gc.get_threshold() == (900, 11, 12)


@pytest.mark.parametrize("threshold", [0, 10 * THRESHOLD])
def test_a_collector_that_is_off_or_rarer_stays_so(threshold):
    gc.set_threshold(threshold)
    with rare_collections():
        assert gc.get_threshold()[0] == threshold
