#!/usr/bin/python3
"""Uses the dashboard as a person would. Build bracket and bracketd first."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.sax.saxutils import escape

from harness import PROGRAMS, ROOT, Page, Server, spin_glass, wait_for
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

WEEKEND = (ROOT / "examples/weekend.xml").read_text()
LONG = {"time": "999s"}


class DashboardTest(unittest.TestCase):
    page: Page
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.page = Page(downloads=str(cls.folder))
        cls.addClassCleanup(cls.page.driver.quit)

    def visit(self, view: str, *options: str, **models: bytes) -> Server:
        server = Server("--threads", "1", "--memory", "512M", *options)
        self.addCleanup(server.stop)
        for name, content in models.items():
            server.load(name, content)
        self.page.driver.get(f"{server.url}#{view}")
        return server

    def tearDown(self) -> None:
        self.assertEqual(self.page.script_errors(), [])

    def choose_file(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)
        self.page.find("#model-file").send_keys(str(self.folder / name))

    def load(self, name: str, text: str) -> None:
        self.choose_file(name, text)
        self.page.expect("#upload-state", "Loaded")
        self.page.expect("#command", "bracket")

    def observe(self, variable: str, state: str) -> None:
        self.page.find("#evidence input[list]").send_keys(variable, Keys.ENTER)
        Select(self.page.find("#evidence li:last-child select")).select_by_visible_text(state)

    def ask(self, task: str) -> None:
        self.page.find(f"[value=TASK_{task}]").click()
        self.page.press("Run")

    def run_shown_command(self) -> dict[str, object]:
        output = subprocess.check_output(
            self.page.find("#command").get_property("textContent") + " --format json",
            shell=True, cwd=self.folder,
            env={"PATH": f"{PROGRAMS}:{os.environ['PATH']}"})
        return dict(json.loads(output.splitlines()[-1]))

    def test_answers_with_evidence_as_its_download_and_its_command_do(self) -> None:
        self.visit("ask")
        self.load("weekend.xml", WEEKEND)
        self.observe(" place", "outdoors")
        self.observe("Weather", "Likelihood…")
        self.page.find("#evidence li:last-child input").send_keys("1, 4", Keys.ENTER)
        self.page.expect(".marginal", "sunny\n0.2500")  # 0.4 * 0.9 against 0.6 * 0.45 * 4
        self.page.expect("#ask-progress .badge", "Solved")
        self.page.press("Download JSON")
        download = self.folder / "weekend.mar.json"
        wait_for(download.exists)
        for answer in [json.loads(download.read_text()), self.run_shown_command()]:
            self.assertAlmostEqual(answer["marginals"][0]["estimate"][0], 0.25)

    def test_names_with_markup_stay_text(self) -> None:
        variable = "<img src=x onerror=alert(1)>"
        state = "</td><b>it's $(touch made) &amp;"
        self.visit("ask")
        self.load("<i>m&m's.xml",
                  WEEKEND.replace("Weather", escape(variable)).replace("sunny", escape(state)))
        self.observe(variable, state)
        self.ask("MAR")
        self.page.expect(".marginal", f"{variable}\n{state}")
        self.ask("MPE")
        self.page.expect("#answer tr", f"{variable}\t{state}")
        self.assertEqual(self.run_shown_command()["assignment"], [0, 0, 1])
        self.assertFalse((self.folder / "made").exists())
        for view, place in [("Models", "#model-facts h2"), ("Queries", "#queries-view")]:
            self.page.press(view)
            self.page.expect(place, "<i>m&m's")
        self.assertIsNone(self.page.run("return document.querySelector('main :is(img, b, i)')"))

    def test_shows_decisions_costs_and_the_k_best(self) -> None:
        self.visit("ask")
        self.load("harvest.xml", (ROOT / "examples/harvest.xml").read_text())
        self.ask("MEU")
        self.page.expect("#ask-error", "Forecast")
        self.observe("Forecast", "frost")
        self.ask("MEU")
        self.page.expect("#ask-progress", "Expected utility")
        self.page.expect("#answer", "Decisions")
        self.choose_file("costs.wcsp", "costs 1 3 1 99\n3\n1 0 0 3\n0 7\n1 5\n2 11\n")
        self.page.expect("#command", "mpe costs")
        self.page.find("#ask-top").send_keys("2", Keys.ENTER)
        self.page.expect("#ask-progress .facts", "Cost\n5\n")
        self.page.expect("#answer tr", "2\t7\t0 = 0")

    def test_explains_bad_input(self) -> None:
        self.visit("ask")
        self.page.press("Run")
        self.page.expect("#ask-error", "Load a model first")
        self.choose_file("bad.uai", "MARKOV two")
        self.page.expect("#upload-state .error", "bad.uai")
        self.load("weekend.xml", WEEKEND)
        self.choose_file("weekend.xml", WEEKEND)
        self.page.press("Replace it")
        self.page.expect("#upload-state", "Loaded")
        self.page.find("#evidence input[list]").send_keys("Wether")
        self.page.press("Run")
        self.page.expect("#evidence .error", "no variable “Wether”")

    def test_chart_gains_points_until_the_query_is_stopped(self) -> None:
        server = self.visit("queries", hard=spin_glass(32))
        self.page.expect("#no-queries")
        with server.begin(model="hard", task="TASK_PR", limits=LONG) as stream:
            self.page.expect("#running .query", "Method")
            first = wait_for(lambda: self.page.chart_points("#running"))
            wait_for(lambda: self.page.chart_points("#running") > first)
            self.page.find("#running button").send_keys(Keys.ENTER)
            self.assertIn(b"STOP_REASON_CANCELLED", stream.read())
        self.page.expect("#recent .badge, #quick .badge", "Stopped")
        self.assertEqual(self.page.texts("#running .query"), [])

    def test_survives_a_restart(self) -> None:
        server = self.visit("queries", hard=spin_glass(32))
        with server.begin(model="hard", task="TASK_PR", limits=LONG):
            self.page.expect("#running .query")
            server.stop()
        self.page.expect("#link-notice", "not answering")
        self.page.expect("#recent .badge", "Interrupted")
        server.start()
        self.page.expect("#link-state", "Live")
        self.assertEqual(self.page.texts("#link-notice"), [])
        server.load("after", spin_glass(3))
        server.call("Solve", model="after", task="TASK_PR")
        self.page.expect("#queries-view", "after")

    def test_searches_an_assignment_of_ten_thousand_variables(self) -> None:
        size = 10_000
        scopes = "".join(f"1 {i}\n" for i in range(size))
        tables = "".join(f"2 1 {0.5 + i % 2}\n" for i in range(size))
        self.visit("ask", wide=f"MARKOV {size} {'2 ' * size}{size}\n{scopes}{tables}".encode())
        self.page.expect("#command", "wide")
        self.ask("MPE")
        self.page.expect("#ask-progress .badge", "Solved")
        self.page.expect("#answer .pager", "of 10,000")
        self.page.find("#answer > div > div:not([hidden]) > input").send_keys("9999")
        self.assertEqual(self.page.texts("#answer tbody tr"), ["9999\t1"])

    def test_shows_a_model_its_bucket_errors_and_the_server(self) -> None:
        self.visit("models", glass=spin_glass(8))
        self.page.expect("#model-facts", "Variables\n64")
        self.page.find("#errors-ibound").send_keys("3", Keys.ENTER)
        self.page.expect("#bucket-errors", "split buckets at i-bound 3")
        self.assertGreater(self.page.chart_points("#bucket-errors"), 1)
        self.page.expect("#model-facts td", "mbe-mm")
        self.page.press("Server")
        self.page.expect("#memory-total", "of 512 MiB")

    def test_asks_for_tokens(self) -> None:
        for token in ["reader", "admin"]:
            (self.folder / token).write_text(token)
        self.visit("ask", "--token-file", f"{self.folder}/reader",
                   "--admin-token-file", f"{self.folder}/admin")
        self.page.find("#token").send_keys("guess", Keys.ENTER)
        self.page.expect("#token-reason", "did not accept")
        self.page.find("#token").send_keys("reader", Keys.ENTER)
        self.page.expect("#link-state", "Live")
        self.choose_file("weekend.xml", WEEKEND)
        self.page.press("Enter a token")
        self.page.find("#token").send_keys("admin", Keys.ENTER)
        self.page.expect("#command", "--token-file TOKEN_FILE")

    def test_bounds_read_well_when_close_or_infinite(self) -> None:
        self.visit("queries")
        show = """const [log_upper, log_lower] = arguments;
            return import('./bounds.js').then(({boundsOf, gapText}) => {
              const bounds = boundsOf({task: 'TASK_PR', log_upper, log_lower});
              return [...bounds.texts, gapText(bounds)];
            });"""
        self.assertEqual(self.page.run(show, -49999.990001, -50000.000001),
                         ["−49,999.9900", "−50,000.0001", "0.01 nats"])
        self.assertEqual(self.page.run(show, 3, "-Infinity"), ["3.00", "−∞", "∞"])


if __name__ == "__main__":
    unittest.main()
