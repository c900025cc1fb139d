"""One visit to a simulator: its dialect, its map, a connection that heals, and tidying up afterwards."""

import json
import logging
import math
import re
import time
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from uuct_sim.errors import UuctError
from uuct_sim.geometry import Pose
from uuct_sim.simulators.airsim import dialects, wire
from uuct_sim.simulators.airsim.rpc import Call, Client, ConnectionLost, RemoteError

RECONNECTIONS = 3  # for one call
RECONNECT_SECONDS = 10.0
TIDYING_SECONDS = 5.0
STEP_SECONDS = 0.5  # that one step of the game may take, at worst
log = logging.getLogger(__name__)


class Session:
    def __init__(self, url: str, timeout: float) -> None:
        if not 0 < timeout < math.inf:
            raise UuctError(f"--timeout must be a number of seconds above 0, not {timeout}.")
        self.url, self.timeout = url, timeout
        self._client = Client(url, timeout)
        self._paused = self._cut_short = False
        self._tidying: list[list[Call]] = []
        try:
            self.dialect = dialects.detect(self._client)
        except BaseException:
            self._client.close()
            raise

    def call(self, method: str, *arguments: Any) -> Any:
        return self.call_all([(method, *arguments)])[0]

    def call_all(self, calls: Iterable[Call]) -> list[Any]:
        """Pipelined. For calls that may safely run twice, since they are sent again if the connection drops."""
        encoded = [self._encode(call) for call in calls]
        for _ in range(RECONNECTIONS):
            try:
                return self._exchange(encoded)
            except ConnectionLost:
                self.reconnect()
        return self._exchange(encoded)

    def call_once(self, method: str, *arguments: Any) -> Any:
        """Raises ConnectionLost, after which the caller must `reconnect` and find out whether the call ran."""
        self._cut_short = True
        (result,) = self._exchange([self._encode((method, *arguments))])
        self._cut_short = False
        return result

    def post(self, method: str, *arguments: Any) -> None:
        try:
            self._client.post(*self._encode((method, *arguments)))
        except ConnectionLost:
            self.reconnect()
            self._client.post(*self._encode((method, *arguments)))

    def reconnect(self, patience: float = RECONNECT_SECONDS) -> None:
        self._client.close()
        deadline = time.monotonic() + min(patience, self.timeout)
        while True:
            try:
                self._client = Client(self.url, self.timeout)
                break
            except UuctError:
                if time.monotonic() > deadline:
                    raise UuctError(
                        f"The simulator at {self.url} dropped the connection and did not come back. Did it crash?"
                    ) from None
                time.sleep(0.2)
        deadline = time.monotonic() + STEP_SECONDS  # a step may still be running
        while self._paused and not self._exchange([("simIsPaused",)])[0]:
            if time.monotonic() > deadline:
                raise UuctError(f"The simulator at {self.url} ran on or restarted while the connection was down.")
            time.sleep(0.05)

    def load_map(self, name: str) -> None:
        try:
            accepted = self.call_once("simLoadLevel", name)
        except ConnectionLost:  # by the loading, or before it: asking again tells which
            self.reconnect(self.timeout)
            accepted = self.call_once("simLoadLevel", name)
        if not accepted:
            log.warning("AirSim did not load %s: that map is already playing, or does not exist.", name)
            return
        deadline = time.monotonic() + self.timeout
        try:
            while time.monotonic() < deadline:  # the old map's server answers until the new map replaces it
                self.call_once("ping")
                time.sleep(0.05)
        except ConnectionLost:
            self.reconnect(self.timeout)
        else:
            raise UuctError(f"The simulator accepted the map {name}, but had not loaded it after {self.timeout:g} s.")

    def pause(self) -> None:
        self.on_leaving([("simPause", False)])
        self.call("simPause", True)
        self._paused = True

    def actors(self, pattern: str) -> list[str]:
        """The matching actors, with Person_2 before Person_10."""
        names = self.call("simListSceneObjects", pattern)
        return sorted(names, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(12), name))

    def settings(self) -> dict[str, Any] | None:
        """The simulator's `settings.json`, or None if that is not plain JSON."""
        try:
            found = json.loads(self.call("getSettingsString").lstrip("\ufeff") or "{}")
        except (ValueError, RecursionError):
            return None
        return found if isinstance(found, dict) else None

    def object_poses(self, names: list[str]) -> list[Pose | None]:
        replies = self.call_all(("simGetObjectPose", name, *self.dialect.after_object) for name in names)
        return [wire.unpack_pose(**reply) for reply in replies]

    def on_leaving(self, calls: list[Call]) -> None:
        """Calls to make on `close`, after those given earlier."""
        self._tidying.append(calls)

    def close(self) -> None:
        # On a connection of its own, since the first may have been cut off in mid-reply.
        self._client.close()
        if self._cut_short:  # a step may still be running, and would pause the game again when it ends
            time.sleep(STEP_SECONDS)
        for order, calls in enumerate(self._tidying):
            if not self._tidy(calls) and order == 0:
                log.warning("The simulator does not answer, so it may have been left paused.")
                return

    def _tidy(self, calls: list[Call]) -> bool:
        for _ in range(RECONNECTIONS):
            try:
                with closing(Client(self.url, TIDYING_SECONDS)) as tidier:
                    tidier.call_all(map(self._encode, calls))
                return True
            except ConnectionLost:
                continue
            except UuctError:
                break
        return False

    def _encode(self, call: Call) -> Call:
        return tuple(map(dialects.as_arrays, call)) if self.dialect.structs_as_arrays else call

    def _exchange(self, calls: list[Call]) -> list[Any]:
        try:
            results = self._client.call_all(calls)
        except RemoteError as error:
            if "invalid number of arguments" in str(error):
                raise UuctError(f"{error}. It is older than we know, or another fork. {dialects.SUPPORTED}") from None
            raise
        return [dialects.read_result(call[0], result) for call, result in zip(calls, results, strict=True)]
