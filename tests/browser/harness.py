"""A real bracketd on loopback, and its page in headless Chromium."""

import json
import os
import re
import signal
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("BRACKET_PROGRAMS", ROOT / "build/bin"))
PATIENCE_SECONDS = 60  # only a failure waits this long

Value = TypeVar("Value")


def wait_for(read: Callable[[], Value], describe: Callable[[], str] = str) -> Value:
    """Returns the first true value of read()."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := read()):
        if time.monotonic() > deadline:
            raise AssertionError("gave up waiting: " + describe())
        time.sleep(0.05)
    return value


def spin_glass(rows: int) -> bytes:
    """A UAI file. From 32 rows, a query for its Z runs until it is stopped."""
    return subprocess.check_output([PROGRAMS / "bracket", "generate", "ising", "--rows", str(rows),
                                    "--coupling", "2", "--wrap"])


class Server:
    def __init__(self, *options: str) -> None:
        self.options = options
        self.address = "127.0.0.1:0"
        self.start()

    def start(self) -> None:
        """A second start takes the same HTTP port."""
        with tempfile.NamedTemporaryFile() as log:
            self.process = subprocess.Popen(
                [PROGRAMS / "bracketd", "--listen", "127.0.0.1:0", "--http", self.address,
                 *self.options], stderr=log)
            read_log = Path(log.name).read_text
            found = wait_for(lambda: re.findall(r"HTTP on (\S+)\n", read_log()), read_log)
        self.address = found[0]
        self.url = f"http://{self.address}/"

    def stop(self, how: signal.Signals = signal.SIGKILL) -> None:
        self.process.send_signal(how)
        self.process.wait()

    def open(self, path: str, body: bytes | None = None) -> Any:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return direct.open(self.url + path, body)

    def call(self, method: str, **request: Any) -> Any:
        with self.open(f"api/{method}", json.dumps(request).encode()) as reply:
            return json.load(reply)

    def load(self, name: str, content: bytes, suffix: str = ".uai") -> None:
        self.open(f"api/LoadModel?name={name}&file_name={name}{suffix}", content).close()

    def begin(self, **query: Any) -> Any:
        """Starts a query, which runs while the stream that is returned stays open."""
        return self.open("api/StreamSolve", json.dumps(query).encode())


class Page:
    """Finds elements by CSS selector, and waits for them to be as wanted."""

    def __init__(self, downloads: str) -> None:
        options = webdriver.ChromeOptions()
        for flag in ["headless=new", "no-sandbox", "disable-gpu", "disable-dev-shm-usage",
                     "window-size=1280,1000", "disable-background-networking", "no-proxy-server",
                     "disable-component-update", "disable-sync", "no-first-run",
                     "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]:
            options.add_argument("--" + flag)
        options.add_experimental_option("prefs", {"download.default_directory": downloads})
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)

    def run(self, script: str, *arguments: Any) -> Any:
        return self.driver.execute_script(script, *arguments)

    def texts(self, selector: str) -> list[str]:
        """Of the elements that are shown."""
        return list(self.run(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter((e) => e.checkVisibility()).map((e) => e.innerText)", selector))

    def expect(self, selector: str, text: str = "") -> None:
        wait_for(lambda: any(text in found for found in self.texts(selector)),
                 lambda: f"{text!r} in {selector}; the page has {self.texts('body')}")

    def find(self, selector: str) -> Any:
        self.expect(selector)
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def press(self, label: str) -> None:
        self.expect("button, a", label)
        buttons = self.driver.find_elements(By.XPATH, f"//*[self::button or self::a][.='{label}']")
        next(button for button in buttons if button.is_displayed()).click()

    def chart_points(self, selector: str) -> int:
        """In the first line of the first chart under `selector`."""
        return int(self.run(
            "const chart = Chart.getChart(document.querySelector(arguments[0] + ' canvas'));"
            "return chart ? chart.data.datasets[0].data.filter((p) => p.y !== null).length : 0",
            selector))

    def script_errors(self) -> list[str]:
        """Since the last call. Breaches of the content security policy count too."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["source"] != "network"]
