"""Getting an Unreal level ready: the settings that it needs, and a diagnosis of the running simulator."""

import ipaddress
import json
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal, NamedTuple

from uuct_sim.errors import UuctError
from uuct_sim.garbage import rare_collections
from uuct_sim.level import Level, LevelSource, load_level
from uuct_sim.pipelines.running import compile_notice
from uuct_sim.simulators.airsim.posed_crowd import find_pool
from uuct_sim.simulators.airsim.session import Session
from uuct_sim.simulators.airsim.settings import settings_for
from uuct_sim.simulators.airsim.simulator import AirSimSimulator, visit
from uuct_sim.simulators.airsim.stage import Stage
from uuct_sim.simulators.airsim.unreal_crowd import find_people
from uuct_sim.simulators.airsim.wire import DEFAULT_PORT
from uuct_sim.storage import files
from uuct_sim.storage.sequence import PathLike

TRIAL_FRAMES = 15
Status = Literal["ok", "warning", "failed", "skipped"]


class Finding(NamedTuple):
    point: str
    status: Status
    detail: str  # for a warning or a failure, with how to mend it


@rare_collections()
def settings(
    level: LevelSource,
    out: PathLike | None = None,
    *,
    port: int = DEFAULT_PORT,
    size: tuple[int, int] | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> str:
    """The text of the `settings.json` that a level needs. It is also written to `out`, unless another file is there."""
    if not 0 < port < 65536:
        raise UuctError(f"--port must be from 1 to 65535, not {port}.")
    text = json.dumps(settings_for(load_level(level, size=size, overrides=overrides), port), indent=2) + "\n"
    if out is not None:
        path = Path(out, "settings.json") if Path(out).is_dir() else Path(out)
        if path.exists() and path.read_bytes() != text.encode():
            raise UuctError(f"{path} already holds other settings. Move it away, or choose another --out.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with files.replacing(path) as draft:
            draft.write_bytes(text.encode())
    return text


@rare_collections()
def doctor(
    level: LevelSource,
    *,
    sim: str = f"airsim://127.0.0.1:{DEFAULT_PORT}",
    seed: int = 0,
    size: tuple[int, int] | None = None,
    people: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    timeout: float = 60,
    progress: bool = True,
) -> list[Finding]:
    """Go through all that a capture would, for a few frames, and say how each point went. Nothing is stored."""
    resolved = load_level(level, seed=seed, size=size, people=people, overrides=overrides)
    with compile_notice(progress), ExitStack() as leaving:
        examination = _Examination(resolved, lambda: leaving.enter_context(visit(sim, resolved, timeout)))
        findings: dict[str, Finding] = {}
        for point, check, needs in examination.points():
            if missing := [need for need in needs if findings[need].status in ("failed", "skipped")]:
                findings[point] = Finding(point, "skipped", f"needs: {', '.join(missing)}")
                continue
            try:
                findings[point] = Finding(point, *check())
            except UuctError as error:
                findings[point] = Finding(point, "failed", str(error))
    return list(findings.values())


def _is_loopback(host: Any) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class _Examination:
    def __init__(self, level: Level, connect: Callable[[], Session]) -> None:
        self._level, self._connect = level, connect

    def points(self) -> list[tuple[str, Callable[[], tuple[Status, str]], list[str]]]:
        """Each with its check, and the points that must have passed before it can be made."""
        return [
            ("connection", self._connection, []),
            ("settings", self._settings, ["connection"]),
            ("vehicle and camera", self._camera, ["connection"]),
            ("stepping", self._stepping, ["vehicle and camera"]),
            ("actors", self._actors, ["connection"]),
            ("people's pixels", self._pixels, ["stepping", "actors"]),
            ("trial frames", self._trial, ["people's pixels"]),
        ]

    def _connection(self) -> tuple[Status, str]:
        self._session = self._connect()
        return "ok", f"{self._session.dialect.name} at {self._session.url}"

    def _settings(self) -> tuple[Status, str]:
        if (found := self._session.settings()) is None:
            return "warning", "They are not plain JSON, so they were not checked."
        worries = []
        if not _is_loopback(found.get("LocalHostIp", "")):
            worries.append('Anybody on the network can control the simulator: set "LocalHostIp" to "127.0.0.1".')
        if found.get("ClockSpeed", 1) != 1:
            worries.append('Physics and animation run at different speeds: set "ClockSpeed" to 1.')
        return ("warning", " ".join(worries)) if worries else ("ok", "on loopback, at normal speed")

    def _camera(self) -> tuple[Status, str]:
        self._stage = Stage(self._session, self._level)
        camera = self._stage.camera
        flown = "; it takes off" if self._level.uav.flight == "real" else ""
        return "ok", f"{camera.vehicle} gives three layers at {camera.size[0]}x{camera.size[1]}{flown}"

    def _stepping(self) -> tuple[Status, str]:
        if self._stage.clock.can_step:
            return "ok", "the game runs one frame at a time"
        status: Status = "warning" if self._level.crowd.driver == "posed" else "failed"
        return status, 'People cannot move their limbs or walk. Set "SimMode" to "Multirotor".'

    def _actors(self) -> tuple[Status, str]:
        actors = (find_pool if self._level.crowd.driver == "posed" else find_people)(self._session, self._level)
        return "ok", f"{len(actors)} match, from {actors[0]} to {actors[-1]}"

    def _pixels(self) -> tuple[Status, str]:
        self._simulator = AirSimSimulator(self._stage)
        colours = "a colour each" if self._simulator.has_ids else "one shared colour"
        proof = (
            "each was seen, and stands on the ground" if self._level.crowd.driver == "posed" else "a crowd was found"
        )
        return "ok", f"{colours}; {proof}"

    def _trial(self) -> tuple[Status, str]:
        seen = [frame.ids.any() for frame in self._simulator.frames(0, TRIAL_FRAMES)]
        if not seen[0]:
            return "failed", "Nobody is in view in frame 1. Mend the position and angles in [uav]."
        return "ok", f"{TRIAL_FRAMES} good frames, with people in view from the first"
