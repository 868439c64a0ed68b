#!/usr/bin/env python3
"""Times xrt beside Go, crossbeam-channel and tokio, and prints Markdown tables.

Needs micromamba, which fetches Go, and cargo. Run it with nothing else running.
"""

import argparse
import math
import os
import random
import resource
import statistics
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from chart import chart
from programs import HERE, ROOT, build, run

PEERS = ("Go", "crossbeam")
TASK_PEERS = ("Go", "tokio")
PARTS = ("random", "named", "tasks", "sockets", "chart", "million")

# Drawn in turn. A flow between threads is the commonest use, so it comes twice.
RANDOM_KINDS = (
    *("flow", "flow", "work", "timed", "pingpong", "select", "mixed"),
    *("co-flow", "co-select", "co-spawn"),
)


@dataclass
class Workload:
    kind: str
    senders: int
    receivers: int
    capacity: int  # For co-spawn, also the size of a wave.
    messages: int
    cores: int

    @classmethod
    def sized(cls, kind: str, senders: int, receivers: int, capacity: int) -> "Workload":
        """With enough messages for some tens of milliseconds."""
        on_one_core = kind.startswith("co-")
        messages = 1_000_000 if on_one_core or capacity >= 32 else 300_000
        if kind == "pingpong":
            messages = 100_000
        return cls(kind, senders, receivers, capacity, messages, 1 if on_one_core else 2)

    def __str__(self) -> str:
        name = f"{self.kind} {self.senders}→{self.receivers}, capacity {self.capacity}"
        if self.kind in ("pool-tree", "pool-uneven"):
            name = f"{self.kind}, {self.messages:,} tasks"
        elif self.kind in ("pool-slices", "pool-mutex", "pool-deadline"):
            name = f"{self.kind} ×{self.senders}"
        elif self.kind == "pool-pairs":
            name = f"{self.kind} ×{self.senders}, capacity {self.capacity}"
        elif self.kind == "pool-echo":
            name = f"{self.kind} ×{self.senders}, {self.capacity:,} bytes"
        return name + (", one core" if self.cores == 1 else "")

    def measure(self, program: Path) -> list[float]:
        allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[: self.cores]))
        sizes = map(str, (self.senders, self.receivers, self.capacity, self.messages))
        output = run("taskset", "-c", allowed, program, self.kind, *sizes)
        return [float(word) for word in output.split()]


@dataclass
class Row:
    workload: Workload
    samples: dict[str, list[float]]  # Nanoseconds for each message, by program and round.

    def median(self, program: str) -> float:
        return statistics.median(self.samples[program])

    def ratio(self, above: str, below: str) -> float:
        rounds = zip(self.samples[above], self.samples[below], strict=True)
        return statistics.median(a / b for a, b in rounds)

    def speedup(self, build_of_xrt: str = "xrt") -> float:
        """Over the faster peer."""
        peers = (peer for peer in (*PEERS, *TASK_PEERS) if peer in self.samples)
        return self.ratio(min(peers, key=self.median), build_of_xrt)


@dataclass
class Comparison:
    programs: dict[str, Path]
    rounds: int

    def row(self, workload: Workload, *other_builds: str) -> Row:
        has_coroutines = workload.kind.startswith("co-") or workload.kind == "mixed"
        peers = ("Go",) if has_coroutines or workload.kind == "values" else PEERS
        return self.run(workload, {name: name for name in ("xrt", *other_builds, *peers)})

    def run(self, workload: Workload, programs: dict[str, str]) -> Row:
        """`programs` says which one to run for each column."""
        samples: dict[str, list[float]] = {column: [] for column in programs}
        for _ in range(self.rounds):
            for column, times in samples.items():
                times.append(workload.measure(self.programs[programs[column]])[0])
        return Row(workload, samples)


def draw_workloads(count: int, seed: int) -> Iterable[Workload]:
    dice = random.Random(seed)

    def below(bound: int) -> int:
        """From 1, with each power of two as likely as the next."""
        return math.floor(math.exp(dice.uniform(0, math.log(bound))))

    for index in range(count):
        kind = RANDOM_KINDS[index % len(RANDOM_KINDS)]
        if kind == "co-spawn":
            yield Workload.sized(kind, 1, 1, below(30_000))
        elif kind == "pingpong":
            yield Workload.sized(kind, 1, 1, below(4096) - 1)
        elif kind.endswith("select"):
            yield Workload.sized(kind, 4, 1, below(4096) - 1)
        else:
            yield Workload.sized(kind, below(64), below(16), below(4096) - 1)


def print_rows(rows: Iterable[Row], peers: tuple[str, str] = PEERS) -> list[Row]:
    print(f"| Workload | xrt | {' | '.join(peers)} | Speed-up |\n|---|---:|---:|---:|---:|")
    printed = []
    for row in rows:
        cells = [
            f"{row.median(name):.0f}" if name in row.samples else "" for name in ("xrt", *peers)
        ]
        aside = f" ({row.speedup('one thread'):.1f}x)" if "one thread" in row.samples else ""
        speedup = f"{row.speedup():.{2 if row.workload.kind == 'pool-echo' else 1}f}x"
        print(f"| {row.workload} | {' | '.join(cells)} | {speedup}{aside} |", flush=True)
        printed.append(row)
    print()
    return printed


def summary(rows: list[Row]) -> str:
    speedups = [row.speedup() for row in rows]
    behind = sum(speedup < 1 for speedup in speedups)
    worst = min(rows, key=Row.speedup)
    return (
        f"{statistics.geometric_mean(speedups):.2f}x | {behind} of {len(rows)} | "
        f"{worst.speedup():.2f}x: {worst.workload}"
    )


def compare_random(comparison: Comparison, count: int, seed: int) -> None:
    print(f"{count} random workloads, from seed {seed}:\n")
    rows = print_rows(comparison.row(workload) for workload in draw_workloads(count, seed))
    print("| Kind | Geometric mean | Behind | Worst |\n|---|---:|---:|---|")
    for kind in dict.fromkeys(row.workload.kind for row in rows):
        print(f"| {kind} | {summary([row for row in rows if row.workload.kind == kind])} |")
    print(f"| All | {summary(rows)} |\n")


def compare_named(comparison: Comparison) -> None:
    def row(line: str) -> Row:
        kind, *sizes = line.split()
        builds = ("shared", "one thread") if kind.startswith("co-") else ("shared",)
        return comparison.row(Workload(kind, *map(int, sizes)), *builds)

    rows = print_rows(map(row, (HERE / "workloads.txt").read_text().splitlines()[1:]))
    costs = [row.ratio("shared", "xrt") for row in rows]
    mean = statistics.geometric_mean(costs)
    print(f"Shared over static: {mean:.2f} on average, {max(costs):.2f} at worst\n")


def compare_tasks(comparison: Comparison, table: str) -> None:
    def row(line: str) -> Row:
        kind, *words = line.split()
        programs = {"xrt": "tasks"} | {peer: peer for peer in words[5:]}
        return comparison.run(Workload(kind, *map(int, words[:5])), programs)

    print_rows(map(row, (HERE / table).read_text().splitlines()[1:]), TASK_PEERS)


def draw_chart(comparison: Comparison, path: Path) -> None:
    capacities = [0, *(2**power for power in range(12))]
    kinds = {"Threads": "flow", "Threads to coroutines": "mixed", "Coroutines": "co-flow"}
    panels = {
        title: {
            f"{senders}→{receivers}": [
                comparison.row(Workload.sized(kind, senders, receivers, capacity)).speedup()
                for capacity in capacities
            ]
            for senders, receivers in ((1, 1), (4, 4), (32, 8))
        }
        for title, kind in kinds.items()
    }
    path.write_text(chart(capacities, panels), encoding="utf-8")
    print(f"Drew {path}\n")


def compare_million(comparison: Comparison) -> None:
    print("| A million parked | Seconds | Bytes each | MiB afterwards |\n|---|---:|---:|---:|")
    park = Workload("co-park", 1, 1, 0, 1_000_000, 1)
    for name in ("xrt", "Go"):
        runs = sorted(park.measure(comparison.programs[name]) for _ in range(3))
        nanoseconds, each, after = runs[1]
        print(f"| {name} | {nanoseconds / 1000:.1f} | {each:.0f} | {after / 2**20:.0f} |")


def positive(word: str) -> int:
    if (number := int(word)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return number


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run this part; repeatable")
    parser.add_argument("--rounds", type=positive, default=7, help="runs of each program on a row")
    parser.add_argument("--rows", type=positive, default=40, help="how many random workloads")
    parser.add_argument(
        "--seed", type=int, default=random.randrange(10**6), help="default: a new one"
    )
    parser.add_argument(
        "--chart", type=Path, default=ROOT / "docs/performance.svg", help="where it goes"
    )
    parser.add_argument("--crates", type=Path, help="a folder of crates for cargo to use offline")
    args = parser.parse_args()
    parts = args.only or PARTS

    comparison = Comparison(build(args.crates), args.rounds)
    if "random" in parts:
        compare_random(comparison, args.rows, args.seed)
    if "named" in parts:
        compare_named(comparison)
    if "tasks" in parts:
        compare_tasks(comparison, "tasks.txt")
    if "sockets" in parts:
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        compare_tasks(comparison, "sockets.txt")
    if "chart" in parts:
        draw_chart(comparison, args.chart)
    if "million" in parts:
        compare_million(comparison)


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        sys.exit(f"compare: {error}")
