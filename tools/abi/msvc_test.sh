#!/usr/bin/env bash
# The public headers as MSVC's preprocessor would see them: they include only headers that it has,
# and neither they nor their macros use an extension of gcc's or a part of C that it lacks.
set -euo pipefail

headers=(xrt/*.h xrt/*/*.h)
standard=$TEST_TMPDIR/standard
mkdir "$standard"
# Those of C++ are the ones with no suffix.
for name in {assert,errno,limits,signal,stdbool,stddef,stdint,stdio,stdlib,string}.h \
  $(sed -n 's/^#include <\([a-z_]*\)>.*/\1/p' "${headers[@]}"); do
  touch "$standard/$name"
done

foreign='__(attribute|builtin|extension|typeof|asm|thread|int128|atomic|sync)|\b(typeof|_Atomic|ssize_t)\b|\(\{ '
for language in c c++; do
  [[ $language == c ]] && included=(xrt/xrt.h) || included=("${headers[@]}")
  printf '#include "%s"\n' "${included[@]}" |
    "${CC:-cc}" -E -dD -x $language -undef -nostdinc -I. -I"$standard" -D_WIN32 -D_MSC_VER=1930 \
      -D_MSVC_LANG=201703L - >"$TEST_TMPDIR/seen"
  grep -q xrtNetListen "$TEST_TMPDIR/seen"
  if grep -E "$foreign" "$TEST_TMPDIR/seen"; then
    echo "MSVC lacks the above, in $language"
    exit 1
  fi
done
