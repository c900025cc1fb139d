"""Client CPU for one 720p frame of three layers, from the socket to numpy arrays, against `uuct serve`."""

import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import msgpack
import numpy as np
from measuring import verdict

from uuct_sim.simulators.airsim.images import ALL_LAYERS, image_requests, read_shot
from uuct_sim.simulators.airsim.rpc import Client

OFFICIAL_PYTHON = Path(__file__).parents[1] / ".venv-airsim" / "bin" / "python"
WIDTH, HEIGHT, FRAMES, LARGEST_SHARE = 1280, 720, 40, 0.1
ARGUMENTS = image_requests("0", ALL_LAYERS), "", False
OFFICIAL = """
import sys, time, airsim, numpy
client = airsim.MultirotorClient(port=int(sys.argv[1]))
requests = [airsim.ImageRequest("0", kind, kind == 1, False) for kind in (0, 5, 1)]
start = time.process_time()
scene, mask, depth = client.simGetImages(requests)
[numpy.frombuffer(image.image_data_uint8, numpy.uint8) for image in (scene, mask)], airsim.get_pfm_array(depth)
print(1000 * (time.process_time() - start))
"""


def with_our_client(client: Client) -> list[np.ndarray]:
    return read_shot(client.call("simGetImages", *ARGUMENTS), ALL_LAYERS, WIDTH, HEIGHT).images


def with_msgpack(connection: socket.socket, unpacker: msgpack.Unpacker) -> list[np.ndarray]:
    connection.sendall(msgpack.packb([0, 0, "simGetImages", ARGUMENTS]))
    while (reply := next(unpacker, None)) is None:
        unpacker.feed(connection.recv(1 << 20))
    scene, mask, depth = reply[3]
    colours = [np.frombuffer(image["image_data_uint8"], np.uint8).reshape(HEIGHT, WIDTH, 3) for image in (scene, mask)]
    return [*colours, np.array(depth["image_data_float"], np.float32).reshape(HEIGHT, WIDTH)]


def cpu_milliseconds(fetch: Callable[[], object]) -> float:
    start = time.thread_time()
    fetch()
    return 1000 * (time.thread_time() - start)


def compare(url: str) -> tuple[float, float, float]:
    port = url.rsplit(":", 1)[1]
    with closing(Client(url)) as client, socket.create_connection(("127.0.0.1", int(port))) as connection:
        client.call("simPause", True)
        unpacker = msgpack.Unpacker()
        ways = (lambda: with_our_client(client), lambda: with_msgpack(connection, unpacker))
        if not all(map(np.array_equal, ways[0](), ways[1]())):
            sys.exit("The two clients read different images.")
        ours, theirs = map(
            statistics.median, zip(*([cpu_milliseconds(way) for way in ways] for _ in range(FRAMES)), strict=True)
        )
    return ours, theirs, float(subprocess.check_output([OFFICIAL_PYTHON, "-c", OFFICIAL, port]))


def main() -> None:
    command = [sys.executable, "-m", "uuct_sim.cli", "serve", "follow", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            ours, theirs, official = compare(server.stdout.readline().strip())
        finally:
            server.terminate()
    print(f"Client CPU a frame: ours {ours:.2f} ms, msgpack's unpacker {theirs:.1f} ms, airsim 1.8.1 {official:.0f} ms")
    share = ours / theirs
    sys.exit(not verdict(share <= LARGEST_SHARE, f"{share:.3f} of msgpack's (at most {LARGEST_SHARE})"))


if __name__ == "__main__":
    main()
