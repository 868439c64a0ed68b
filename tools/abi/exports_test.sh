#!/usr/bin/env bash
# "<" is a promised function that is no longer exported; ">" is an export that is not on the list.
set -euo pipefail

diff <(sed '/^typedef/,$d' tools/abi/promised.c | grep -oE 'xrt[A-Z][A-Za-z]*' | sort) \
  <("${NM:-nm}" -D --defined-only tools/install/libxrt.so.0 | awk '{ print $3 }' | sort)
