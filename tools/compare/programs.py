"""Builds the workloads on xrt, Go and crossbeam-channel."""

import os
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "xrt/compare"


def run(*command: str | Path, cwd: Path = ROOT) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(crates: Path | None) -> dict[str, Path]:
    CACHE.mkdir(parents=True, exist_ok=True)
    run(ROOT / "bazelw", "run", "-c", "opt", "//:install", "--", CACHE)
    compile_c = ("cc", "-O2", str(HERE / "workloads.c"), f"-I{CACHE}/include", "-pthread")
    run(*compile_c, CACHE / "lib/libxrt.a", "-o", CACHE / "static")
    run(*compile_c, CACHE / "lib/libxrt.a", "-DONE_THREAD", "-o", CACHE / "one-thread")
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
        "one thread": CACHE / "one-thread",
        "shared": CACHE / "shared",
        "Go": CACHE / "go",
        "crossbeam": crate / "target/release/compare",
    }
