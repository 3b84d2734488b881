"""The experiments of Dechter, Kask, Lam and Larrosa, "Look-Ahead with Mini-Bucket Heuristics for
MPE" (AAAI 2016). Their i counts a message's variables, so it is one less than our i-bound."""

from statistics import geometric_mean

from lab import Answer, Lab, TooLarge, print_table

PAPER_DEPTHS = (0, 1, 3, 6)
EPSILON = 0.01
MOST_SLOWDOWN = 2

# By model and the paper's i: seconds and millions of nodes at PAPER_DEPTHS.
TABLE_1 = {
    ("pedigree7", 6): ((8628, 6895, 5761, 4681), (4764, 3637, 2020, 519)),
    ("pedigree7", 10): ((311, 257, 233, 481), (175, 135, 96, 53)),
    ("pedigree7", 20): ((55, 59, 59, 65), (3, 3, 2, "<1")),
    ("pedigree18", 5): ((1262, 912, 691, 300), (826, 564, 311, 66)),
    ("pedigree18", 8): ((35, 20, 12, 13), (23, 13, 6, 2)),
    ("or_chain_151", 20): ((10645, 9398, 8278, 9402), (3528, 2930, 2176, 1123)),
    ("or_chain_151", 23): ((9228, 21603, 5895, 5934), (3048, 3948, 1559, 757)),
    ("or_chain_230", 15): ((2958, 2590, 2169, 3552), (1328, 1086, 739, 379)),
    ("or_chain_230", 20): ((917, 863, 800, 1180), (403, 364, 290, 202)),
    ("or_chain_230", 24): ((542, 506, 435, 615), (210, 184, 130, 83)),
}

# A weak and a strong i-bound for each model.
CASES = {
    "linkage": {"pedigree7": (11, 15), "pedigree9": (6, 8), "pedigree18": (6, 7),
                "pedigree31": (13, 16)},
    "promedas": {"Promedus_11": (2, 4), "mmap_Promedas_50": (15, 18)},
}


def search(lab: Lab, name: str, ibound: int, depth: int | None, **options: object) -> Answer:
    """AOBB with MBE-MM. With no depth, the solver chooses its look-ahead."""
    options = {"epsilon": EPSILON if depth else None, **options}
    return lab.solve("mpe", lab.public_model(name), "aobb", ibound=ibound, lookahead=depth,
                     **options)


def spell(run: Answer) -> str:
    return f"{run.seconds:.3f} / {run.nodes / 1e6:.3g}" if run.solved else "over a minute"


def pedigree18(lab: Lab) -> None:
    """Our AOBB beside the authors' program, with the same order and i-bound."""
    seconds, nodes = (21.9, 12.0, 8.3, 3.4), (9.66, 4.64, 2.44, 0.32)
    rows = [["Authors' program", *(f"{s} / {n}" for s, n in zip(seconds, nodes))]]
    for epsilon in (0, EPSILON):
        rows.append([f"Bracket, epsilon {epsilon}", *(
            spell(search(lab, "pedigree18", 9, depth, epsilon=epsilon, order="pedigree18.order"))
            for depth in PAPER_DEPTHS)])
    print_table(["Seconds / million nodes", *(f"Depth {depth}" for depth in PAPER_DEPTHS)], rows)


def table1(lab: Lab) -> None:
    """The rows of Table 1 that finish within a minute."""
    rows = []
    given_up = set()
    # A model's strongest heuristic goes first, at the depth that was fastest in the paper. If that
    # does not finish, its other depths and weaker heuristics are not tried.
    for name, i in sorted(TABLE_1, key=lambda row: (row[0], -row[1])):
        seconds, nodes = TABLE_1[name, i]
        fastest = PAPER_DEPTHS[seconds.index(min(seconds))]
        cells = ["not tried"] * len(PAPER_DEPTHS)
        try:
            if name not in given_up and search(lab, name, i + 1, fastest).solved:
                cells = [spell(search(lab, name, i + 1, depth)) for depth in PAPER_DEPTHS]
            elif name not in given_up:
                given_up.add(name)
                cells[PAPER_DEPTHS.index(fastest)] = "over a minute"
        except TooLarge:
            cells = ["over 4 GiB"] * len(PAPER_DEPTHS)
        rows.append([name, i, *map("{} ({} / {})".format, cells, seconds, nodes)])
    print_table(["Model", "Their i", *(f"Depth {depth}" for depth in PAPER_DEPTHS)], rows)


def speed_up(lab: Lab, name: str, ibound: int, depth: int, full: bool = False) -> float:
    """Over no look-ahead. A run is cut off, and counted, at MOST_SLOWDOWN times that one's time."""
    plain = search(lab, name, ibound, 0)
    if not plain.solved:
        raise RuntimeError(f"{name} at i-bound {ibound} did not finish")
    if depth == 0:
        return 1
    run = search(lab, name, ibound, depth, full_lookahead=full,
                 time=round(MOST_SLOWDOWN * plain.seconds, 3))
    return max(plain.seconds / run.seconds, 1 / MOST_SLOWDOWN)


def depths(lab: Lab) -> None:
    """Figures 2 and 3, and the automatic look-ahead against the best fixed depth."""
    rows = []
    slowdowns = []
    with lab.figure("lookahead", 1, 3) as (scatter, *curves):
        for (family, models), panel in zip(CASES.items(), curves):
            cases = [(name, ibound) for name, pair in models.items() for ibound in pair]
            pruned = [[speed_up(lab, *case, depth) for depth in range(7)] for case in cases]
            full = [[speed_up(lab, *case, depth, True) for depth in range(7)] for case in cases]
            for label, table in (("pruned", pruned), ("full", full)):
                panel.plot([geometric_mean(column) for column in zip(*table)], "o-", label=label)
            panel.set(title=family, xlabel="depth", ylabel="speed-up over depth 0", ylim=(0, None))
            panel.legend()

            plain = [search(lab, *case, 0).seconds for case in cases]
            best = [seconds / max(gains) for seconds, gains in zip(plain, pruned)]
            scatter.plot(plain, best, "o", label=family)
            for case, gains, before, after in zip(cases, pruned, plain, best):
                automatic = search(lab, *case, None).seconds
                slowdowns.append(automatic / after)
                rows.append([*case, f"{before:.2f}", gains.index(max(gains)), f"{after:.2f}",
                             f"{automatic:.2f}", f"{slowdowns[-1]:.2f}"])
            gains = [max(row) for row in pruned]
            print(f"{family}: best speed-up {min(gains):.2f} to {max(gains):.2f}, "
                  f"geometric mean {geometric_mean(gains):.2f}")
        scatter.axline((1, 1), (2, 2), color="gray", linewidth=1)
        scatter.set(xscale="log", yscale="log", xlabel="seconds without look-ahead",
                    ylabel="seconds at the best depth")
        scatter.legend()
    print(f"automatic over best fixed depth: geometric mean {geometric_mean(slowdowns):.2f}\n")
    print_table(["Model", "i-bound", "Depth 0", "Best depth", "Its time", "Automatic", "Ratio"],
                rows)
