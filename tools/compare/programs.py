"""Builds the workloads on xrt, Go, crossbeam-channel and tokio."""

import os
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "xrt/compare"


def run(*command: str | Path, cwd: Path = ROOT) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def build_rust(folder: str, peer: str, crates: Path | None) -> tuple[Path, str]:
    """Returns the program, and the name and version of the crate `peer`."""
    crate = shutil.copytree(HERE / folder, CACHE / folder, dirs_exist_ok=True)
    source = [
        '--config=source.crates-io.replace-with="local"',
        f'--config=source.local.directory="{crates}"',
    ]
    run("cargo", "build", "-q", "--release", *(source if crates else []), cwd=crate)
    version = (crate / "Cargo.lock").read_text().split(f'name = "{peer}"')[1].split('"')[1]
    return crate / "target/release/compare", f"{peer} {version}"


def build(crates: Path | None) -> dict[str, Path]:
    CACHE.mkdir(parents=True, exist_ok=True)
    run(ROOT / "bazelw", "run", "-c", "opt", "//:install", "--", CACHE)
    cc = ("cc", "-O2", f"-I{CACHE}/include", "-pthread")
    run(*cc, HERE / "tasks.c", CACHE / "lib/libxrt.a", "-o", CACHE / "tasks")
    compile_c = (*cc, str(HERE / "workloads.c"))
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

    crossbeam, crossbeam_version = build_rust("crossbeam", "crossbeam-channel", crates)
    tokio, tokio_version = build_rust("tokio", "tokio", crates)
    print(f"{run(go, 'version').split()[2]}, {crossbeam_version}, {tokio_version}\n")
    return {
        "xrt": CACHE / "static",
        "one thread": CACHE / "one-thread",
        "shared": CACHE / "shared",
        "Go": CACHE / "go",
        "crossbeam": crossbeam,
        "tokio": tokio,
        "tasks": CACHE / "tasks",
    }
