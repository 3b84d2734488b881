"""The experiments of Dechter's lecture on mini-bucket elimination."""

import itertools
import math
import random
from collections.abc import Sequence
from statistics import fmean

from lab import Answer, Lab, print_table


def exact(lab: Lab, task: str, stem: str, **options: object) -> Answer:
    answer = lab.solve(task, stem, "be" if task == "mpe" else "cte", **options)
    if not answer.solved:
        raise RuntimeError(f"exact elimination did not finish on {stem}")
    return answer


def accuracy(lab: Lab) -> None:
    """MBE's error on random and noisy-OR networks, by i-bound, density and kind of evidence."""
    ibounds = (2, 4, 6, 8, 10, 12)
    densities = (50, 80, 130)
    rows = []
    with lab.figure("accuracy", 2, 2) as panels:
        for column, kind in enumerate(("random", "noisy-or")):
            for (color, edges), likely in itertools.product(enumerate(densities), (False, True)):
                stems = [lab.generated_model(kind, variables=30, edges=edges, observed=10,
                                             likely_evidence=likely, seed=seed)
                         for seed in range(30)]
                truths = [exact(lab, "mpe", stem).lower for stem in stems]
                runs = [[lab.solve("mpe", stem, "mbe", ibound=i) for stem in stems]
                        for i in ibounds]
                gaps = [fmean(a.upper - truth for a, truth in zip(run, truths)) for run in runs]
                found = [fmean(truth - a.lower < 1e-9 for a, truth in zip(run, truths))
                         for run in runs]
                evidence = "likely" if likely else "random"
                for panel, values in ((panels[column], gaps), (panels[2 + column], found)):
                    panel.plot(ibounds, values, "o-" if likely else "s--", color=f"C{color}",
                               label=f"{edges} edges, {evidence} evidence")
                rows.append([kind, edges, evidence,
                             *(f"{gap:.2f} / {share:.0%}" for gap, share in zip(gaps[:4], found))])
            panels[column].set(title=f"{kind} networks", ylabel="log(upper bound / MPE)")
            panels[2 + column].set(xlabel="i-bound", ylabel="share decoded optimally")
        panels[0].set(ylim=(-0.2, 7))
        panels[0].legend()
    print_table(["Network", "Edges", "Evidence", *(f"i = {i}" for i in ibounds[:4])], rows)


def cpcs(lab: Lab) -> None:
    """The upper/lower ratio of anytime-mbe against time."""
    published = {"cpcs360b": (70.3, 70.3, 115.8), "cpcs422b": (110.5, 505.2, 1697.6)}
    rows = []
    with lab.figure("cpcs", 1, 2) as (by_time, by_ibound):
        for name, theirs in published.items():
            stem = lab.public_model(name)
            runs = [lab.solve("mpe", stem, "anytime-mbe", ibound=i) for i in range(1, 22)]
            ratios = [math.exp(run.upper - run.lower) for run in runs]
            by_time.plot([run.seconds for run in runs], ratios, "o", label=name)
            by_ibound.plot(range(1, 22), ratios, "o-")
            ours = [lab.solve("mpe", stem, "anytime-mbe", gap=math.log(r)) for r in (1.1, 1.0001)]
            rows.append([name, *(f"{run.seconds:.2f} ({seconds})" for run, seconds
                                 in zip([*ours, exact(lab, "mpe", stem)], theirs))])
        by_time.set(xlabel="seconds, whole process", ylabel="upper / lower", xlim=(0, None))
        by_ibound.set(xlabel="last i-bound")
        by_time.legend()
    print_table(["Model", "Ratio 1.1", "Ratio 1.0001", "Exact"], rows)


def belief_errors(answer: Answer, truth: Answer, observed: dict[int, int]) -> list[float]:
    """The mean absolute and relative errors, and the share of wrong likeliest states."""
    pairs = [pair for variable, pair in enumerate(zip(answer.marginals, truth.marginals))
             if variable not in observed]
    beliefs = [(p, q) for ours, true in pairs for p, q in zip(ours, true)]
    return [fmean(abs(p - q) for p, q in beliefs),
            fmean(abs(p - q) / q for p, q in beliefs if q > 0),
            fmean(true[ours.index(max(ours))] < max(true) - 1e-9 for ours, true in pairs)]


def clustering(lab: Lab) -> None:
    """Mini-clustering against IBP and IJGP on grids and on cpcs422b."""
    ibounds = range(2, 19, 2)
    grids = [lab.generated_model("grid", rows=15, observed=10, seed=seed) for seed in range(10)]
    cpcs422 = lab.public_model("cpcs422b")
    draw = random.Random(1)
    observed = {variable: draw.randrange(2) for variable in draw.sample(range(422), 10)}
    ten = lab.write_evidence("ten.evid", observed)
    families = {"15 x 15 grids, 10 observed": [(stem, f"{stem}.evid") for stem in grids],
                "cpcs422b, none observed": [(cpcs422, f"{cpcs422}.evid")],
                "cpcs422b, 10 observed": [(cpcs422, ten)]}

    def errors(cases: Sequence[tuple[str, str]], algorithm: str, **options: object) -> list[float]:
        each = [belief_errors(lab.solve("mar", stem, algorithm, evidence=evidence, **options),
                              exact(lab, "mar", stem, evidence=evidence),
                              lab.read_evidence(evidence)) for stem, evidence in cases]
        return [fmean(column) for column in zip(*each)]

    rows = []
    with lab.figure("clustering", 3, 3) as panels:
        for column, (title, cases) in enumerate(families.items()):
            curves = {f"mc, {operator}": [errors(cases, "mc", ibound=i, cluster_operator=operator)
                                          for i in ibounds] for operator in ("mean", "max")}
            curves["ijgp"] = [errors(cases, "ijgp", ibound=i, iterations=10) for i in ibounds]
            curves["ibp"] = [errors(cases, "ibp")] * len(ibounds)
            for label, curve in curves.items():
                for row in (0, 1, 2):
                    panels[3 * row + column].plot(ibounds, [point[row] for point in curve],
                                                  "--" if label == "ibp" else "o-", label=label)
                rows.append([title, label, *(f"{point[0]:.1e}" for point in curve[::2])])
            panels[column].set(title=title, yscale="log", ylim=(1e-12, 1))
            panels[3 + column].set(yscale="log", ylim=(1e-7, 20))
            panels[6 + column].set(xlabel="i-bound", ylim=(-0.005, 0.1))
        for panel in panels:
            panel.set(xticks=ibounds)
        panels[0].set(ylabel="mean absolute error", ylim=(1e-5, 0.1))
        panels[3].set(ylabel="mean relative error", ylim=(1e-4, 1))
        panels[6].set(ylabel="normalised Hamming distance")
        panels[8].legend()
    print_table(["Model", "Algorithm", *(f"i = {i}" for i in ibounds[::2])], rows)


def bit_error_rate(lab: Lab, bits: int, sigma: float, algorithm: str, ibound: int | None) -> float:
    """Over 2,500 or so information bits. A decoder that finds no codeword gets half wrong."""
    wrong = []
    for seed in range(2500 // bits):
        stem = lab.generated_model("coding", bits=bits, parents=4, sigma=sigma, seed=seed)
        if algorithm == "mbe":
            decoded = lab.solve("mpe", stem, algorithm, ibound=ibound).assignment
        else:
            answer = lab.solve("mar", stem, algorithm, ibound=ibound,
                               cluster_operator="mean" if algorithm == "mc" else None)
            decoded = [int(on > off) for off, on in answer.marginals]
        sent = lab.read_evidence(f"{stem}.bits")
        wrong += [decoded[bit] != state if decoded else 0.5 for bit, state in sent.items()]
    return fmean(wrong)


def coding(lab: Lab) -> None:
    """Bit error rate against noise, on codes of high and of low induced width."""
    sigmas = (0.22, 0.32, 0.4, 0.51)
    decoders = (("mbe", 4), ("mbe", 12), ("mc", 4), ("mc", 12), ("ibp", None))
    rows = []
    with lab.figure("coding", 1, 2) as panels:
        for panel, bits in zip(panels, (50, 20)):
            for algorithm, ibound in decoders:
                label = f"{algorithm}, i = {ibound}" if ibound else algorithm
                rates = [bit_error_rate(lab, bits, sigma, algorithm, ibound) for sigma in sigmas]
                panel.plot(sigmas, rates, "o-" if ibound else "k--", label=label)
                rows.append([bits, label, *(f"{rate:.4f}" for rate in rates)])
            panel.set_yscale("symlog", linthresh=1e-3)
            panel.set(title=f"{bits} information bits", xlabel="sigma", ylim=(0, 0.4))
        panels[0].set(ylabel="bit error rate")
        panels[1].legend()
    print_table(["Bits", "Decoder", *(f"sigma = {sigma}" for sigma in sigmas)], rows)
