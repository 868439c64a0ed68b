#!/usr/bin/env bash
# MinGW's gcc, without the .exe that it adds to a program's name and that Bazel does not expect.
set -e
x86_64-w64-mingw32-gcc-posix "$@"
[[ $1 != @* ]] || mapfile -t arguments <"${1#@}"
previous=
for argument in "${arguments[@]}" "$@"; do
  [[ $previous != -o || ! -e $argument.exe ]] || mv "$argument.exe" "$argument"
  previous=$argument
done
