#!/usr/bin/env bash
# symbols_test.sh PROGRAM LAYER...: the program runs, and holds no symbol of any other layer. Nor
# does it hold the select cases that its own layers have for sources, or the thread for tokens, since
# it uses none.
set -euo pipefail
program=tools/layering/$1
shift
nm=${NM:-nm}
readelf=${READELF:-readelf}

# "member symbol" for all that the library defines. A member's name begins with its target's.
symbols=$("$nm" -A -g --defined-only tools/install/libxrt.a | sed -E 's/.*\.a:([^:]*):.* /\1 /')
if grep -v ' xrt' <<<"$symbols"; then
  echo "these symbols lack the xrt prefix"
  exit 1
fi
permitted=$(grep -E " ($(IFS='|' && echo "$*"))$" tools/layering/parts.txt | cut -d ' ' -f 1)
others=$(grep -vE "^($(paste -s -d '|' <<<"$permitted"))\." <<<"$symbols" | cut -d ' ' -f 2)
grep -qx xrtCoSchedDump <<<"$others"
others+=$'\n'$(grep -oE '(xrtChannelCase(Deadline|Event)|xrt_token_thread_hold|xrt_signal_catch_once)$' <<<"$symbols")

for binary in "$program" "${program}_from_archive"; do
  ${XRT_RUNNER:-} "$binary"
  linked=$("$nm" --defined-only "$binary" | cut -d ' ' -f 3)
  grep -qx xrt_set_error <<<"$linked"
  dynamic=$("$readelf" -d "$binary")
  if grep -Fx "$others" <<<"$linked" || grep 'libstdc++' <<<"$dynamic"; then
    echo "$binary should not have linked the above"
    exit 1
  fi
done
