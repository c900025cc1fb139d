"""Runs `serve`, which never ends by itself, and times its first answer."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import psutil
from measuring import Cost

from uuct_sim.simulators.airsim.rpc import Client


@contextmanager
def serving(line: Sequence[object]) -> Iterator[tuple[psutil.Process, str]]:
    """The server's process, and the address that it printed."""
    with subprocess.Popen(list(map(str, line)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            if not (url := server.stdout.readline().strip()):
                sys.exit(f"{' '.join(map(str, line))} did not start.")
            yield psutil.Process(server.pid), url
        finally:
            server.terminate()


def time_first_answer(*line: object) -> Cost:
    """Its memory is that at the time of the answer."""
    launched, start = time.time(), time.perf_counter()
    with serving(line) as (server, url), closing(Client(url)) as client:
        client.call("simListSceneObjects", ".*")  # unlike a ping, it needs the world
        seconds, cpu = time.perf_counter() - start, server.cpu_times()
        return Cost(launched, seconds, cpu.user + cpu.system, server.memory_info().rss / 1e6)
