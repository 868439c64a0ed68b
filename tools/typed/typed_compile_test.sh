#!/usr/bin/env bash
# typed_compile_test.sh CC: misuse of a typed channel is an error, without any warning flag, in C
# and in C++, and the message says what is wrong. A type that cannot be copied as bytes is a warning.
set -euo pipefail
compiler=$1

compile() {
  "$compiler" -x "$language" -I. -fsyntax-only - 2>&1 <<END
#include "xrt/channel/typed.h"
XRT_CHANNEL_TYPE(numbers, int);
XRT_CHANNEL_TYPE(channel, int);
XRT_CHANNEL_TYPE(capacity, int);
XRT_CHANNEL_TYPE(ends, int);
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

# declare_type TYPE: prints the compiler's messages. The header is a system header, as it is once
# installed, since compilers say less about those.
declare_type() {
  "$compiler" -x c++ -std=c++17 -isystem . -Wall -Wextra -Wshadow -fsyntax-only - 2>&1 <<END
#include <string>
#include <utility>
#include <xrt/channel/typed.h>
struct Copied { Copied(const Copied&); };
struct Destroyed { ~Destroyed(); };
struct Moved { Moved(Moved&&) = default; };
using Numbers = int[2];
using Strings = std::string[2];
XRT_CHANNEL_TYPE(items, $1);
END
}

for type in std::string Copied Destroyed Strings 'std::pair<int, std::string>'; do
  if ! message=$(declare_type "$type") || ! grep -q 'warning.*not trivial' <<<"$message"; then
    echo "$type should compile with a warning, but gave: $message"
    exit 1
  fi
done
for type in 'std::pair<int, int>' 'std::string*' Moved Numbers; do
  if ! message=$(declare_type "$type") || [[ -n $message ]]; then
    echo "$type should compile silently, but gave: $message"
    exit 1
  fi
done
