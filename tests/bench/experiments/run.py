#!/usr/bin/python3
"""Repeats the published experiments, prints their tables and draws their plots.

Answers are kept in the work folder, so a run that is cut short resumes where it was. Delete an
experiment's .jsonl file there to measure it again.
"""

import argparse
import math
import pathlib
import sys
import time

import lecture
import lookahead
from lab import Lab, OutOfTime

ROOT = pathlib.Path(__file__).resolve().parents[3]
EXPERIMENTS = {experiment.__name__: experiment for experiment in (
    lecture.accuracy, lecture.cpcs, lecture.clustering, lecture.coding,
    lookahead.pedigree18, lookahead.table1, lookahead.depths)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS),
                        help="the experiments to run")
    for name, default, meaning in (
            ("program", ROOT / "build/bin/bracket", "the CLI"),
            ("bench", ROOT.parent / "shared/bench", "the folder that holds models/ and orders/"),
            ("work", ROOT / "build/experiments", "where models and answers are kept"),
            ("plots", ROOT / "docs/experiments", "where plots go")):
        parser.add_argument(f"--{name}", type=pathlib.Path, default=default, help=meaning)
    parser.add_argument("--seconds", type=float, default=math.inf,
                        help="start no query after this long, and exit with status 3")
    options = parser.parse_args()

    deadline = time.monotonic() + options.seconds
    try:
        for name in options.only:
            print(f"## {name}: {EXPERIMENTS[name].__doc__}\n", flush=True)
            EXPERIMENTS[name](
                Lab(name, options.program, options.bench, options.work, options.plots, deadline))
    except OutOfTime:
        print("Out of time. Run the same command again to go on.", file=sys.stderr)
        return 3
    except (OSError, RuntimeError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
