#!/usr/bin/env python3
"""Times xrt beside Go and crossbeam-channel, prints a Markdown table and draws the chart.

Needs micromamba, which fetches Go, and cargo. Run it with nothing else running.
"""

import argparse
import math
import os
import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "xrt/compare"
PEERS = ("Go", "crossbeam")


@dataclass
class Row:
    name: str
    times: dict[str, float]  # Median nanoseconds for each message, by program.
    speedup: float  # Over the faster peer.
    threaded_speedup: float | None  # The same for coroutines, in a process with a second thread.
    shared_cost: float  # The shared library's time over the static one's.


def run(*command: str | Path, cwd: Path = ROOT) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(crates: Path | None) -> dict[str, Path]:
    CACHE.mkdir(parents=True, exist_ok=True)
    run(ROOT / "bazelw", "run", "-c", "opt", "//:install", "--", CACHE)
    compile_c = ("cc", "-O2", str(HERE / "workloads.c"), f"-I{CACHE}/include", "-pthread")
    run(*compile_c, CACHE / "lib/libxrt.a", "-o", CACHE / "static")
    run(*compile_c, CACHE / "lib/libxrt.a", "-DSECOND_THREAD", "-o", CACHE / "threaded")
    run(*compile_c, CACHE / "lib/libxrt.so", f"-Wl,-rpath,{CACHE}/lib", "-o", CACHE / "shared")

    go = CACHE / "go-tools/bin/go"
    if not go.exists():
        run(
            "micromamba",
            "create",
            "-qy",
            "-p",
            go.parent.parent,
            "-c",
            "conda-forge",
            "go-nocgo=1.26",
        )
    run(
        "env",
        "CGO_ENABLED=0",
        go,
        "build",
        "-buildvcs=false",
        "-o",
        CACHE / "go",
        ".",
        cwd=HERE / "go",
    )

    crate = shutil.copytree(HERE / "crossbeam", CACHE / "crossbeam", dirs_exist_ok=True)
    source = [
        '--config=source.crates-io.replace-with="local"',
        f'--config=source.local.directory="{crates}"',
    ]
    run("cargo", "build", "-q", "--release", *(source if crates else []), cwd=crate)
    locked = (crate / "Cargo.lock").read_text().split('name = "crossbeam-channel"')[1].split('"')[1]
    print(f"{run(go, 'version').split()[2]}, crossbeam-channel {locked}\n")
    return {
        "xrt": CACHE / "static",
        "threaded": CACHE / "threaded",
        "shared": CACHE / "shared",
        "Go": CACHE / "go",
        "crossbeam": crate / "target/release/compare",
    }


def measure(program: Path, workload: list[str], cores: int) -> list[float]:
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    return [float(word) for word in run("taskset", "-c", allowed, program, *workload).split()]


def median_ratio(above: list[float], below: list[float]) -> float:
    return statistics.median(a / b for a, b in zip(above, below, strict=True))


def compare(programs: dict[str, Path], line: str, rounds: int) -> Row:
    *workload, cores = line.split()
    kind, senders, receivers, capacity, _ = workload
    samples: dict[str, list[float]] = {"xrt": [], "shared": [], "Go": []}
    if kind != "values":
        samples["threaded" if kind.startswith("co-") else "crossbeam"] = []
    for _round in range(rounds):
        for name, times in samples.items():
            times.append(measure(programs[name], workload, int(cores))[0])
    medians = {name: statistics.median(times) for name, times in samples.items()}
    fastest = min((peer for peer in PEERS if peer in medians), key=medians.__getitem__)
    return Row(
        f"{kind} {senders}→{receivers}, capacity {capacity}"
        + (", one core" if cores == "1" else ""),
        medians,
        median_ratio(samples[fastest], samples["xrt"]),
        median_ratio(samples[fastest], samples["threaded"]) if "threaded" in samples else None,
        median_ratio(samples["shared"], samples["xrt"]),
    )


def chart(rows: list[Row]) -> str:
    """Bars from 1x on a logarithmic scale, so that a loss points the other way."""

    def x(speedup: float) -> float:
        return round(400 + 90 * math.log2(max(speedup, 0.4)), 1)

    bottom = 36 + 22 * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="820" height="{bottom + 26}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="20" font-weight="bold">Speed of xrt over the faster of Go and crossbeam</text>',
    ]
    for tick in (0.5, 1, 2, 4, 8, 16):
        parts.append(
            f'<path d="M{x(tick)} 32V{bottom}" stroke="{"#333" if tick == 1 else "#ddd"}"/>'
        )
        parts.append(f'<text x="{x(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}x</text>')
    for index, row in enumerate(rows):
        y, end = 47 + 22 * index, x(row.speedup)
        colour = "#2a6fb0" if row.speedup >= 1 else "#c0392b"
        parts.append(f'<text x="10" y="{y + 4}">{row.name}</text>')
        parts.append(f'<path d="M{x(1)} {y}H{end}" stroke="{colour}" stroke-width="14"/>')
        parts.append(f'<text x="{max(end, x(1)) + 5}" y="{y + 4}">{row.speedup:.1f}x</text>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--chart", type=Path, default=ROOT / "docs/performance.svg")
    parser.add_argument("--crates", type=Path, help="a folder of crates for cargo to use offline")
    args = parser.parse_args()
    programs = build(args.crates)

    print("| Workload | xrt | Go | crossbeam | Speed-up |\n|---|---:|---:|---:|---:|")
    rows = []
    for line in (HERE / "workloads.txt").read_text().splitlines()[1:]:
        row = compare(programs, line, args.rounds)
        rows.append(row)
        cells = [f"{row.times[name]:.0f}" if name in row.times else "" for name in ("xrt", *PEERS)]
        aside = f" ({row.threaded_speedup:.1f}x)" if row.threaded_speedup else ""
        print(f"| {row.name} | {' | '.join(cells)} | {row.speedup:.1f}x{aside} |", flush=True)
    print(f"\nGeometric mean: {statistics.geometric_mean(row.speedup for row in rows):.2f}x")
    costs = [row.shared_cost for row in rows]
    print(
        f"Shared over static: {statistics.geometric_mean(costs):.2f} on average, {max(costs):.2f} at worst"
    )
    args.chart.write_text(chart(rows), encoding="utf-8")

    print("\n| A million parked | Seconds | Bytes each | MiB afterwards |\n|---|---:|---:|---:|")
    park = ["co-park", "1", "1", "0", "1000000"]
    for name in ("xrt", "Go"):
        nanoseconds, each, after = sorted(measure(programs[name], park, 1) for _ in range(3))[1]
        print(f"| {name} | {nanoseconds / 1000:.1f} | {each:.0f} | {after / 2**20:.0f} |")


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        sys.exit(f"compare: {error}")
