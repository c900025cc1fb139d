"""`uuct serve` as the simulator, on a real socket, with ways to make it misbehave."""

import numpy as np

import uuct_sim
from tests.helpers import back_project

SCENE = {"seed": 4, "size": (240, 136), "people": 9, "progress": False}
POSED = {"uav.altitude": 8}
OWNED = POSED | {"crowd.driver": "unreal"}


def serving(overrides=POSED, level="jitter", **changes):
    crowd = "own" if overrides.get("crowd.driver") == "unreal" else "posed"
    server = uuct_sim.serve(level, **{"crowd": crowd, "port": 0, "overrides": overrides} | SCENE | changes)
    server.api.world.paused = True  # so that a run does not depend on how long it takes to connect
    return server


def capture(server, out, overrides=POSED, level="jitter", **changes):
    sim = server.url if server else "builtin"
    return uuct_sim.capture(level, out, sim=sim, **{"frames": 6, "overrides": overrides} | SCENE | changes)


def intercept(server, answer):
    """`answer(name, arguments, real)` takes the server's place, and may call `real(name, arguments)`."""
    real = server.api.answer
    server.api.answer = lambda name, arguments: answer(name, arguments, real)


def tamper(server, method, change):
    """Pass each result of `method`, and its arguments, through `change`."""

    def answer(name, arguments, real):
        error, result = real(name, arguments)
        return error, change(result, arguments) if name == method and error is None else result

    intercept(server, answer)


def record(server):
    """A list that fills with each call's name and arguments."""
    calls = []
    intercept(server, lambda name, arguments, real: (calls.append((name, arguments)), real(name, arguments))[1])
    return calls


def once_started(out):
    """Whether the capture into `out` has stored a frame."""
    return lambda: (out / "seg/000001.png").exists()


def spoil_frames(server, out, spoil, times=99):
    """Change replies of three images in place, from soon after the first frame."""
    spoiled = []

    def change(images, _):
        if len(images) == 3 and once_started(out)() and len(spoiled) < times:
            spoiled.append(spoil(images))
        return images

    tamper(server, "simGetImages", change)
    return spoiled


def heights(sequence, index):
    """The z of what each pixel shows."""
    world = back_project(sequence.depth(index), sequence.info.intrinsics, sequence.cameras()[index])
    return np.where(sequence.depth(index) > 0, world[..., 2], np.nan)


def target_is_whole(sequence):
    boxes = np.array([box or (0, 0, 0, 0) for box in sequence.boxes()])
    return bool((boxes[:, :2] > 0).all() and (boxes[:, 2:] < (sequence.info.width, sequence.info.height)).all())
