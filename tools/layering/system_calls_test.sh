#!/usr/bin/env bash
# Outside the platform layer, the library uses only the parts of libc that work on memory, the heap,
# and the stream that a dump is given.
set -euo pipefail

plain='errno_location|mem(cpy|move|set)|malloc|realloc|free|v?snprintf'
plain+='|str(len|n?cmp|chr|str|pbrk|c?spn)|(mem|b)cmp|fwrite|fflush|ferror|libc_single_threaded|assert_fail'
from_compilers='GLOBAL_OFFSET_TABLE_|stack_chk_.*|tls_get_addr|aarch64_.*|llvm_.*|asan_handle_no_return'

# "member symbol", without the marks that fortified and reserved names have.
uses=$("${NM:-nm}" -A -u tools/install/libxrt.a | sed -E 's/.*\.a:([^:]*):.* _*/\1 /; s/_chk$//')
others=$(grep -vE " (xrt.*|$plain|$from_compilers)$" <<<"$uses")
grep -q '^platform_internal\.clock\..* clock_gettime$' <<<"$others"  # So a call would be seen.
if grep -v '^platform_internal\.' <<<"$others"; then
  echo "the above belong in xrt/platform/internal"
  exit 1
fi
