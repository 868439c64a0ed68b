#!/usr/bin/env bash
# Runs a cross-built test. Tests put $XRT_RUNNER before the programs that they start in turn.
export XRT_RUNNER=qemu-aarch64 QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
# The standard cipher for signing return addresses would make every call ten times slower.
export QEMU_CPU=max,pauth-impdef=on
[[ $(head -c 2 "$1") == '#!' ]] || set -- "$XRT_RUNNER" "$@"
exec "$@"
