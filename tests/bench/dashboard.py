#!/usr/bin/python3
"""Measures how soon the page shows an update, and what watchers cost a solve.

Usage: dashboard.py latency|watchers. Build bracket and bracketd first.
"""

import selectors
import socket
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from os import cpu_count
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "browser"))
from harness import Page, Server, spin_glass  # noqa: E402

CORES = cpu_count() or 1
WATCHERS = 50
ROUNDS = 9

# From before a query is sent until the frame that shows its last update has been drawn.
TIME_ONE_UPDATE = """
    const start = performance.now();
    const shown = new Promise((resolve) => new MutationObserver((_, observer) => {
      observer.disconnect();
      setTimeout(() => resolve(performance.now() - start));
    }).observe(document.getElementById('quick'), {childList: true}));
    fetch('api/Solve', {method: 'POST', body: '{"model": "small", "task": "TASK_PR"}'});
    return shown;
"""


def start_server(stack: ExitStack) -> Any:
    server = Server()
    stack.callback(server.stop)
    server.load("small", spin_glass(3))
    server.load("hard", spin_glass(32))
    return server


def latency(stack: ExitStack) -> None:
    server = start_server(stack)
    page = Page(stack.enter_context(tempfile.TemporaryDirectory()))
    stack.callback(page.driver.quit)
    page.driver.get(server.url)
    page.expect("#link-state", "Live")

    def report(condition: str) -> None:
        times = []
        for i in range(100):
            time.sleep(i % 30 / 1000)  # so that they fall all over the server's tick
            times.append(page.run(TIME_ONE_UPDATE))
        times.sort()
        print(f"{condition}: median {times[50]:.0f} ms, 95th {times[94]:.0f}, most {times[-1]:.0f}")

    report("idle")
    with server.begin(model="hard", task="TASK_PR"):
        page.expect("#running canvas")
        report("beside a hard query on all cores")


def connect_watcher(stack: ExitStack, server: Any) -> socket.socket:
    host, port = server.address.split(":")
    watcher = stack.enter_context(socket.create_connection((host, int(port))))
    watcher.sendall(b"GET /events HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert b"200 OK" in watcher.recv(4096)
    return watcher


def time_solves(server: Any) -> float:
    """One for each core, of a fixed amount of work, whose bounds move at every iteration."""
    def solve(_: int) -> None:
        server.call("Solve", model="hard", task="TASK_PR", limits={"threads": 1},
                    settings={"algorithm": "ALGORITHM_WMB", "ibound": 8, "iterations": 30})

    start = time.monotonic()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(solve, range(CORES)))
    return time.monotonic() - start


def watchers(stack: ExitStack) -> None:
    alone, watched = start_server(stack), start_server(stack)
    connect_watcher(stack, watched)  # it never reads again, and these answers fill its buffers
    for _ in range(2000):
        watched.call("Solve", model="small", task="TASK_PR")
    readers = selectors.DefaultSelector()
    for _ in range(WATCHERS - 1):
        readers.register(connect_watcher(stack, watched), selectors.EVENT_READ)
    events = 0

    def read_all() -> None:
        nonlocal events
        while True:
            for key, _ in readers.select():
                assert isinstance(key.fileobj, socket.socket)
                events += key.fileobj.recv(1 << 16).count(b"data: ")

    threading.Thread(target=read_all, daemon=True).start()
    rounds = [(time_solves(alone), time_solves(watched)) for _ in range(ROUNDS)]
    without, among = zip(*rounds)
    ratios = sorted(b / a for a, b in rounds)
    print(f"alone {statistics.median(without):.3f} s, watched {statistics.median(among):.3f} s; "
          f"ratio {statistics.median(ratios):.3f}, from {ratios[0]:.3f} to {ratios[-1]:.3f}; "
          f"{events / (WATCHERS - 1) / sum(among):.0f} updates a second to each watcher")


if __name__ == "__main__":
    if sys.argv[1:] not in (["latency"], ["watchers"]):
        sys.exit(__doc__)
    with ExitStack() as cleanups:
        (latency if sys.argv[1] == "latency" else watchers)(cleanups)
