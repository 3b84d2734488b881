"""What the experiments share: running the CLI, remembering its answers, and writing results."""

import contextlib
import dataclasses
import json
import lzma
import pathlib
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import matplotlib
import matplotlib.figure


class OutOfTime(Exception):
    """The time given to this invocation is spent. What was finished is kept."""


class TooLarge(RuntimeError):
    """The tables of a query do not fit in its memory."""


@dataclasses.dataclass
class Answer:
    """The last update of a query."""

    solved: bool
    lower: float
    upper: float
    nodes: int
    seconds: float  # of the whole process
    assignment: list[int]
    marginals: list[list[float]]


def flags(**options: object) -> list[str]:
    """Spells keywords as CLI options: True is a bare flag, and False and None are left out."""
    words = []
    for name, value in options.items():
        if value is not None and value is not False:
            words.append("--" + name.replace("_", "-"))
            words += [] if value is True else [str(value)]
    return words


class Lab:
    """One experiment's files. Each answer is appended to a log, so a rerun repeats nothing."""

    def __init__(self, name: str, program: pathlib.Path, bench: pathlib.Path, work: pathlib.Path,
                 plots: pathlib.Path, deadline: float) -> None:
        self._program, self._bench = program.resolve(), bench.resolve()
        self._work, self._plots, self._deadline = work, plots, deadline
        work.mkdir(parents=True, exist_ok=True)
        self._log = work / f"{name}.jsonl"
        self._log.touch()
        self._known: dict[str, Any] = dict(map(json.loads, self._log.read_text().splitlines()))

    def _run(self, words: Sequence[str]) -> str:
        if time.monotonic() > self._deadline:
            raise OutOfTime
        done = subprocess.run([str(self._program), *words], cwd=self._work, text=True,
                              capture_output=True, check=False)
        if done.returncode != 0:
            error = TooLarge if "bytes of memory" in done.stderr else RuntimeError
            raise error(f"bracket {' '.join(words)}: {done.stderr.strip()}")
        return done.stdout

    def public_model(self, name: str) -> str:
        """Unpacks a benchmark model, with its evidence and any order, and returns its stem."""
        for folder, suffix in (("models", "uai.xz"), ("models", "evid"), ("orders", "order")):
            source = self._bench / folder / f"{name}.{suffix}"
            target = self._work / source.name.removesuffix(".xz")
            if not target.exists() and (suffix != "order" or source.exists()):
                content = source.read_bytes()
                target.write_bytes(lzma.decompress(content) if suffix == "uai.xz" else content)
        return name

    def generated_model(self, kind: str, **options: object) -> str:
        """Generates a model with its evidence, and a code's bits, and returns their stem."""
        stem = "_".join([kind, *(word.lstrip("-") for word in flags(**options))])
        if not (self._work / f"{stem}.evid").exists():
            self._run(["generate", kind, *flags(
                output=f"{stem}.uai", evidence_output=f"{stem}.evid",
                bits_output=f"{stem}.bits" if kind == "coding" else None, **options)])
        return stem

    def write_evidence(self, name: str, states: dict[int, int]) -> str:
        """Writes an evidence file and returns its name."""
        pairs = " ".join(f"{variable} {state}" for variable, state in states.items())
        (self._work / name).write_text(f"{len(states)} {pairs}\n")
        return name

    def read_evidence(self, name: str) -> dict[int, int]:
        numbers = [int(word) for word in (self._work / name).read_text().split()]
        return dict(zip(numbers[1::2], numbers[2::2]))

    def solve(self, task: str, stem: str, algorithm: str, **options: object) -> Answer:
        """Runs a named algorithm on one thread."""
        options = {"evidence": f"{stem}.evid", "threads": 1, "memory": "4G", **options}
        words = [task, f"{stem}.uai", *flags(algorithm=algorithm, format="json", **options)]
        key = " ".join(words)
        if key not in self._known:
            start = time.perf_counter()
            output = self._run(words)
            seconds = time.perf_counter() - start
            last = json.loads(output.splitlines()[-1])
            self._known[key] = dataclasses.asdict(Answer(
                last["outcome"] == "OUTCOME_SOLVED", float(last["log_lower"]),
                float(last["log_upper"]), int(last["nodes"]), seconds,
                last["assignment"], [marginal["estimate"] for marginal in last["marginals"]]))
            with self._log.open("a") as log:
                print(json.dumps([key, self._known[key]]), file=log)
        return Answer(**self._known[key])

    @contextlib.contextmanager
    def figure(self, name: str, rows: int, columns: int) -> Iterator[list[Any]]:
        """Yields the panels of a figure, row by row, and then saves it."""
        with matplotlib.rc_context({"font.size": 9, "lines.markersize": 4, "axes.grid": True,
                                    "grid.alpha": 0.3, "legend.fontsize": 8}):
            figure = matplotlib.figure.Figure((3.6 * columns, 2.9 * rows), layout="constrained")
            yield list(figure.subplots(rows, columns, squeeze=False).flat)
            self._plots.mkdir(parents=True, exist_ok=True)
            figure.savefig(self._plots / f"{name}.png", dpi=85)


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown."""
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print()
