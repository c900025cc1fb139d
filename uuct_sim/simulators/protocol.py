"""The one interface between the capture loop and every simulator."""

from collections.abc import Iterator
from typing import Protocol

from uuct_sim.frame import Frame, Positions
from uuct_sim.geometry import Intrinsics


class Simulator(Protocol):
    people: list[str]  # the name of person n + 1; it grows if people appear during the capture
    bystanders: tuple[int, ...]  # the ids of those who never join the target
    has_extents: bool  # whether frames have them
    has_ids: bool  # or else people share a colour
    positions: Positions  # where `Frame.positions` come from
    # Whether a frame depends only on its number, so that ranges may run at once, in threads.
    independent_frames: bool

    @property
    def intrinsics(self) -> Intrinsics | None: ...

    def frames(self, start: int, stop: int) -> Iterator[Frame]:
        """Frames `start` to `stop` - 1 in order, each with the camera pose that it really had."""
        ...
