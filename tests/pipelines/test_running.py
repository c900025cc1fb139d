import threading

import pytest

from uuct_sim.pipelines.running import progress_bar, work_behind


def test_a_frame_is_stored_while_the_next_is_awaited():
    awaiting, stored = threading.Event(), []

    def frames():
        yield 1
        awaiting.set()
        yield 2

    work_behind(frames(), lambda frame: stored.append((frame, awaiting.wait(20))), progress_bar("", 2, False))
    assert stored == [(1, True), (2, True)]


def test_a_failure_to_store_stops_the_frames():
    frames = iter(range(100))
    with pytest.raises(ZeroDivisionError):
        work_behind(frames, lambda frame: 1 / frame, progress_bar("", 100, False))
    assert next(frames) == 2
