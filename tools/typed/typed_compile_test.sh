#!/usr/bin/env bash
# typed_compile_test.sh CC: misuse of a typed channel is an error, without any warning flag, in C
# and in C++, and the message says what is wrong.
set -euo pipefail
compiler=$1

compile() {
  "$compiler" -x "$language" -I. -fsyntax-only - 2>&1 <<END
#include "xrt/channel/typed.h"
XRT_CHANNEL_TYPE(numbers, int);
void use(numbers_sender to, numbers_receiver from, int* right, long* wrong) { $1; }
END
}

refuses() {
  local message
  if message=$(compile "$1") || ! grep -qE "error.*$2" <<<"$message"; then
    echo "$language: '$1' should fail with '$2', but gave: $message"
    exit 1
  fi
}

for language in c c++; do
  compile 'XRT_CHANNEL_SEND(to, right, 0, NULL); XRT_CHANNEL_FOR(int, n, from) XRT_CHANNEL_CLOSE(to)'
  refuses 'XRT_CHANNEL_SEND(to, wrong, 0, NULL)' 'int ?\*.*long( int)? ?\*'
  refuses 'XRT_CHANNEL_RECV(from, wrong, 0, NULL)' 'int ?\*.*long( int)? ?\*'
  refuses 'XRT_CHANNEL_FOR(long, n, from) {}' 'int ?\*.*long( int)? ?\*'
  refuses 'XRT_CHANNEL_RECV(to, right, 0, NULL)' 'no member named.*CanRecv'
  refuses 'XRT_CHANNEL_SEND(from, right, 0, NULL)' 'no member named.*CanSend'
  refuses 'XRT_CHANNEL_CLOSE(from)' 'no member named.*CanSend'
done
