"""Lets a paused game run a little, and knows whether it did."""

import time
from typing import Any

from uuct_sim.errors import UuctError
from uuct_sim.simulators.airsim.rpc import ConnectionLost, RemoteError
from uuct_sim.simulators.airsim.session import RECONNECTIONS, Session

MULTIROTOR_ADVICE = "Start it in Multirotor mode, with the file from `uuct settings`."


class Clock:
    def __init__(self, session: Session, vehicle: str) -> None:
        self._session, self._vehicle = session, vehicle
        self.can_step = True
        # Only a multirotor's clock stands still during a pause. The other modes keep wall time.
        self.state: dict[str, Any] = {}
        try:
            self._read_state()
        except RemoteError as error:
            if "could not find function" not in str(error):
                raise

    @property
    def seconds(self) -> float:
        """Since the first reading. For a multirotor only."""
        return (self.state["timestamp"] - self._first_stamp) / 1e9

    def step(self) -> None:
        """One frame of the game, in which people's own animation plays."""
        try:
            if self.can_step:
                self._run("simContinueForFrames", 1)
        except RemoteError as error:
            if "not implemented" not in str(error) and "could not find function" not in str(error):
                raise
            self.can_step = False

    def run_for(self, seconds: float) -> None:
        """About that long: under load the simulator's clock advances by less."""
        self._run("simContinueForTime", seconds)

    def _run(self, method: str, amount: float) -> None:
        before = self.state.get("timestamp")
        for _ in range(RECONNECTIONS):
            try:
                self._session.call_once(method, amount)
                self._wait_for_pause()
                return
            except ConnectionLost:
                if before is None:  # nothing could tell whether the game has moved on
                    raise
                self._session.reconnect()
                self._read_state()
                if self.state["timestamp"] != before:
                    return
        raise UuctError(f"The simulator at {self._session.url} drops the connection at every {method}.")

    def _wait_for_pause(self) -> None:
        """Outside Multirotor mode a step returns at once, and some simulators never pause again."""
        deadline = time.monotonic() + self._session.timeout
        while not self._session.call("simIsPaused"):
            if time.monotonic() > deadline:
                raise UuctError(
                    f"The simulator did not pause again within {self._session.timeout:g} s of a step. "
                    'Keep "ClockSpeed" at 1.'
                )
            time.sleep(0.002)
        if self.state:
            self._read_state()

    def _read_state(self) -> None:
        state = self._session.call("getMultirotorState", self._vehicle)
        if not self.state:
            self._first_stamp = state["timestamp"]
        self.state = state
