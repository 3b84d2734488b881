"""Times `bracket batch mar` on a warm one-thread server against pyAgrum, and checks its answers.

    batches.py BIN_FOLDER FILES_FOLDER [NAME...]

FILES_FOLDER has bif/NAME.bif.gz, with cases in answers/NAME.csv and the first few true answers in
answers/NAME.json. Run it with a Python that has pyAgrum.
"""

import csv
import gzip
import json
import multiprocessing
import re
import statistics
import subprocess
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import pyagrum

Row = dict[str, Any]
PEER_SECONDS = 3.0  # for each network; it then goes on to the end of a row for at most PATIENCE
PATIENCE = 10.0
TOLERANCE = 1e-4


def run_peer(files: Path, name: str, results: Connection) -> None:
    """Sends None when the network is read, and then each row's seconds and marginals."""
    with tempfile.NamedTemporaryFile(suffix=".bif") as plain:
        plain.write(gzip.decompress((files / f"bif/{name}.bif.gz").read_bytes()))
        plain.flush()
        network = pyagrum.loadBN(plain.name)
    pyagrum.setNumberOfThreads(1)
    engine = pyagrum.LazyPropagation(network)
    names = network.names()
    results.send(None)
    with open(files / f"answers/{name}.csv", newline="") as cases:
        for case in csv.DictReader(cases):
            start = time.perf_counter()
            engine.setEvidence({variable: state for variable, state in case.items() if state})
            engine.makeInference()
            tables = {variable: engine.posterior(variable) for variable in names}
            seconds = time.perf_counter() - start
            marginals = {variable: table.tolist() for variable, table in tables.items()}
            results.send((seconds, marginals))


def expect_marginals(row: Row, truth: dict[str, list[float]]) -> None:
    for marginal in row["marginals"]:
        pairs = zip(marginal["estimate"], truth[marginal["variable"]], strict=True)
        if max(abs(ours - theirs) for ours, theirs in pairs) > TOLERANCE:
            sys.exit(f"{row['model']}: row {row['row']}: {marginal['variable']} differs")


def time_peer(files: Path, name: str, rows: list[Row]) -> list[float]:
    """The seconds of each row that pyAgrum finishes in its time. Checks `rows` against it."""
    results, sender = multiprocessing.Pipe(duplex=False)
    peer = multiprocessing.Process(target=run_peer, args=(files, name, sender))
    peer.start()
    results.recv()
    answers: list[tuple[float, dict[str, list[float]]]] = []
    while len(answers) < len(rows) and sum(seconds for seconds, _ in answers) < PEER_SECONDS:
        if not results.poll(PATIENCE):
            break
        answers.append(results.recv())
    peer.kill()
    peer.join()
    for row, (_, marginals) in zip(rows, answers):
        expect_marginals(row, marginals)
    return [seconds for seconds, _ in answers]


def run_timed(command: list[str]) -> tuple[str, float]:
    start = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return output.decode(), time.perf_counter() - start


def measure(cli: str, server: str, files: Path, name: str) -> float:
    """Prints the network's line of the table, and returns its ratio."""
    _, load = run_timed([cli, "load", name, f"{files}/bif/{name}.bif.gz", "--server", server])
    batch = [cli, "batch", "mar", name, f"{files}/answers/{name}.csv", "--format", "json",
             "--server", server]
    _, first = run_timed(batch)
    output, warm = run_timed(batch)
    rows: list[Row] = [json.loads(line) for line in output.splitlines()]
    if any(row["outcome"] != "OUTCOME_SOLVED" for row in rows):
        sys.exit(f"{name}: a row is not solved")
    for row, truth in zip(rows, json.loads((files / f"answers/{name}.json").read_text())["rows"]):
        expect_marginals(row, truth["marginals"])
        if abs(row["log_lower"] - truth["log_evidence"]) > TOLERANCE:
            sys.exit(f"{name}: row {row['row']}: the probability of the evidence differs")

    peer = time_peer(files, name, rows)
    ours = statistics.fmean(row["elapsed_seconds"] for row in rows[:max(1, len(peer))])
    theirs = statistics.fmean(peer or [PATIENCE])
    over = "" if peer else ">"
    print(f"| {name} | {1e3 * load:.0f} | {1e3 * first:.0f} | {1e3 * warm:.0f} | {1e6 * ours:,.1f} "
          f"| {over}{1e6 * theirs:,.0f} | {over}{theirs / ours:,.0f} |", flush=True)
    return theirs / ours


def main() -> None:
    programs, files = Path(sys.argv[1]), Path(sys.argv[2])
    names = sys.argv[3:] or sorted(path.stem for path in files.glob("answers/*.csv"))
    with tempfile.NamedTemporaryFile("w+") as log, subprocess.Popen(
        [programs / "bracketd", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0",
         "--threads", "1"],
        stderr=log,
    ) as server:
        try:
            while not (address := re.search(r"gRPC on ([\d.:]+)", Path(log.name).read_text())):
                if server.poll() is not None:
                    sys.exit(Path(log.name).read_text())
                time.sleep(0.01)
            print("| Network | Load, ms | First batch, ms | Warm batch, ms | Row, µs "
                  "| pyAgrum's row, µs | Ratio |\n" + "| --- " * 7 + "|")
            ratios = [measure(str(programs / "bracket"), address[1], files, name) for name in names]
        finally:
            server.terminate()
    print(f"Geometric mean {statistics.geometric_mean(ratios):.0f}, least {min(ratios):.0f}")


if __name__ == "__main__":
    main()
