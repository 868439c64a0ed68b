#!/usr/bin/env python3
"""Weakens each memory order in the library by one step, and expects the explorer to object.

It works in a copy of the tree, so it begins with a build and a full search, of some minutes. An
order may survive only if its paragraph of code has a comment above it that begins
"Unchecked order:".
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXPLORER = "bazel-bin/xrt/verify/explore_test"
MAX_SHARDS = 16  # Each must get a test.
REASON = "Unchecked order:"
# atomics.h only defines spellings: the orders are their callers'.
NOT_THE_LIBRARY = re.compile(r"xrt/(bench|testing|verify)/|.*/atomics\.h")

# The spellings that have an order in their name, and those that take one.
SPELLINGS = {
    "add_relaxed": ("atomic_fetch_add_explicit", "relaxed"),
    "load_relaxed": ("atomic_load_explicit", "relaxed"),
    "store_relaxed": ("atomic_store_explicit", "relaxed"),
    "load_acquire": ("atomic_load_explicit", "acquire"),
    "store_release": ("atomic_store_explicit", "release"),
    "store_seq_cst": ("atomic_store_explicit", "seq_cst"),
}
TAKE_AN_ORDER = ["compare_and_swap", "try_set_bit", "atomic_thread_fence"]
STANDARD = r"atomic_(?:load|store|exchange|fetch_|compare_exchange_|flag_)\w*"
CALL = re.compile(rf"\b({'|'.join([*SPELLINGS, *TAKE_AN_ORDER, STANDARD])})\(")
ORDER = re.compile(r"(?:^|,)\s*memory_order_(\w+)")

WEAKER = {"acq_rel": ["acquire", "release"], "acquire": ["relaxed"], "release": ["relaxed"]}


@dataclass
class Operation:
    """One call in the source, as it would read with its orders spelled out."""

    path: Path
    line: int
    span: slice
    function: str
    arguments: str
    orders: list[str]  # A compare-exchange has a second, for failure.
    has_reason: bool

    def is_named_by(self, name: str) -> bool:
        file, _, line = name.partition(":")
        tail = Path(file).parts
        is_in_file = bool(tail) and (ROOT / self.path).parts[-len(tail) :] == tail
        return is_in_file and line in ("", str(self.line))

    def weakenings(self) -> Iterator[list[str]]:
        order, *failure = self.orders
        if order != "seq_cst":
            steps = WEAKER.get(order, [])
        elif "load" in self.function:
            steps = ["acquire"]
        else:
            steps = ["release" if "store" in self.function else "acq_rel"]
        for step in steps:
            # A failure may not be stronger than a success.
            if failure in ([], ["relaxed"]):
                yield [step, *failure]
            elif step in ("acq_rel", "acquire"):
                yield [step, "acquire"]
        if failure not in ([], ["relaxed"]):
            yield [order, "acquire" if failure == ["seq_cst"] else "relaxed"]

    def rewrite(self, source: str, orders: list[str]) -> str:
        words = [self.arguments, *(f"memory_order_{order}" for order in orders)]
        call = f"{self.function}({', '.join(filter(None, words))})"
        return source[: self.span.start] + call + source[self.span.stop :]


def end_of_call(code: str, start: int) -> int:
    """Where the arguments that begin at `start` end."""
    depth = 1
    for index in range(start, len(code)):
        depth += {"(": 1, ")": -1}.get(code[index], 0)
        if depth == 0:
            return index
    raise ValueError("a call has no closing parenthesis")


def operations_in(path: Path) -> Iterator[Operation]:
    source = path.read_text()
    code = re.sub(r"//.*", lambda comment: " " * len(comment[0]), source)
    for call in CALL.finditer(code):
        end = end_of_call(code, call.end())
        function, arguments = call[1], code[call.end() : end]
        orders = ORDER.findall(arguments)
        if function in SPELLINGS:
            function, order = SPELLINGS[function]
            orders = [order]
        elif not orders:
            if function in TAKE_AN_ORDER or function.endswith("_explicit"):
                sys.exit(f"{path}: the order of {function}({arguments}) is not a constant")
            orders = ["seq_cst"] * (2 if "compare_exchange" in function else 1)
            function += "_explicit"
        before = source[: call.start()]
        yield Operation(
            path=path,
            line=before.count("\n") + 1,
            span=slice(call.start(), end + 1),
            function=function,
            arguments=ORDER.sub("", arguments),
            orders=orders,
            has_reason=REASON in before.rpartition("\n\n")[2],
        )


def build() -> bytes:
    """Returns the explorer's binary."""
    quiet = ["--noshow_progress", "--ui_event_filters=-info", "--show_result=0"]
    subprocess.run(["./bazelw", "build", *quiet, "//xrt/verify:explore_test"], check=True)
    return Path(EXPLORER).read_bytes()


def explore(extra: int) -> str | None:
    """Runs all the scenarios, on every processor, and returns the first finding."""
    count = min(len(os.sched_getaffinity(0)), MAX_SHARDS)
    settings = {"XRT_EXPLORE_EXTRA": str(extra), "GTEST_TOTAL_SHARDS": str(count)}
    shards = [
        subprocess.Popen(
            [EXPLORER, "--gtest_fail_fast"],
            env=settings | {"GTEST_SHARD_INDEX": str(index)},
            stdout=subprocess.PIPE,
            text=True,
        )
        for index in range(count)
    ]
    with ThreadPoolExecutor(count) as pool:
        runs = {pool.submit(shard.communicate): shard for shard in shards}
        for run in as_completed(runs):
            if runs[run].returncode == 0:
                continue
            for shard in shards:
                shard.kill()
            log = run.result()[0]
            # The explorer must name the bug: a crash does not count.
            finding = re.search(
                r"^found: (.*?):?$.*?REPLAY='([\w.]+)", log, re.MULTILINE | re.DOTALL
            )
            if not finding:
                sys.exit(f"{log}\nthe explorer failed without a finding")
            return f"{finding[1]}, in {finding[2]}"
    return None


def is_caught(operation: Operation, orders: list[str], intact: bytes) -> bool:
    source = operation.path.read_text()
    operation.path.write_text(operation.rewrite(source, orders))
    is_in_explorer = build() != intact
    operation.path.write_text(source)
    # Most need only the short search.
    finding = (explore(-1) or explore(0)) if is_in_explorer else None
    change = f"{'/'.join(operation.orders)} to {'/'.join(orders)}"
    print(f"{operation.path}:{operation.line}: {change}: {finding or 'not caught'}", flush=True)
    return finding is not None


def weaken_all(operations: list[Operation]) -> bool:
    print("building, and exploring with nothing weakened", flush=True)
    intact = build()
    if finding := explore(0):
        sys.exit(f"the explorer fails with nothing weakened: {finding}")
    counts: Counter[str] = Counter()
    for operation in operations:
        caught = [is_caught(operation, orders, intact) for orders in operation.weakenings()]
        if all(caught):
            counts["caught" if caught else "relaxed"] += 1
            if caught and operation.has_reason:
                print(f'NOTE: this one no longer needs its "{REASON}"')
        elif operation.has_reason:
            counts["reason"] += 1
        else:
            counts["missed"] += 1
            print(f'MISSED: add a scenario, relax it, or say why after "{REASON}"')
    print(
        f"{len(operations)} operations: {counts['relaxed']} relaxed, {counts['caught']} caught, "
        f"{counts['reason']} with a reason, {counts['missed']} missed"
    )
    return not counts["missed"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="FILE[:LINE]", help="take only these")
    names = parser.parse_args().names
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    files = [file for file in tracked if (ROOT / file).exists()]
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        for file in files:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / file, file)
        operations = [
            operation
            for file in files
            if re.fullmatch(r"xrt/.*\.[ch]", file) and not NOT_THE_LIBRARY.match(file)
            for operation in operations_in(Path(file))
            if not names or any(map(operation.is_named_by, names))
        ]
        for name in names:
            if not any(operation.is_named_by(name) for operation in operations):
                parser.error(f"the library has no atomic operation at '{name}'")
        try:
            return 0 if weaken_all(operations) else 1
        finally:
            subprocess.run(["./bazelw", "clean", "--expunge"], capture_output=True, check=False)


if __name__ == "__main__":
    sys.exit(main())
