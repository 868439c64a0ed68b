#!/usr/bin/env bash
# Installs xrt under $DESTDIR/PREFIX. No installed file names either: each finds the prefix from
# its own place. install.cmake does the same for CMake, from the same templates.
set -euo pipefail

if [[ $# != 1 || -z $1 || $1 == -* ]]; then
  echo "usage: [DESTDIR=STAGE] ./bazelw run -c opt //:install -- PREFIX" >&2
  exit 2
fi
if [[ $1 =~ ^[A-Za-z_]+= || $1 == '~'* ]]; then
  echo "install: '$1' is ambiguous: give the folder's full path alone, or './$1' to mean that name" >&2
  exit 2
fi
if [[ -n ${DESTDIR:-} && $1 != /* ]]; then
  echo "install: with DESTDIR, the prefix must be absolute, and '$1' is not" >&2
  exit 2
fi
absolute() { [[ $1 == /* ]] && echo "$1" || echo "$BUILD_WORKING_DIRECTORY/$1"; }
root=$(absolute "$1")
[[ -z ${DESTDIR:-} ]] || root=$(absolute "${DESTDIR%/}$root")

cd "$XRT_RUNFILES"
here=tools/install
version=$(sed -n 's/^    version = "\(.*\)",$/\1/p' MODULE.bazel)
# An ELF file's fifth byte is 1 for 32 bits and 2 for 64.
pointer_size=$((4 * $(od -An -j4 -N1 -tu1 $here/libxrt.so.0)))
sanitizer_flag=$(<$here/sanitizer_flag)
flags=-pthread${sanitizer_flag:+ $sanitizer_flag}

put() { install -D -m 644 "$1" "$root/$2"; }

# Like put, but fills in the template's @NAMES@.
configure() {
  local text to_prefix
  # This is not just ".." repeated if a folder on the way, such as lib, is a symlink.
  to_prefix=$(realpath -m --relative-to="$root/$(dirname "$2")" "$root")
  text=$(sed "s/@VERSION@/$version/; s/@POINTER_SIZE@/$pointer_size/
              s|@SHARED_LIBRARY@|lib/libxrt.so.0|; s/@SONAME@/libxrt.so.0/
              s/@SANITIZER_FLAG@/$sanitizer_flag/; s/@CFLAGS@/$flags/; s/@LIBS@/$flags/" "$1")
  put <(echo "${text//@TO_PREFIX@/"${to_prefix// /\\ }"}") "$2"
}

for header in xrt/*.h xrt/*/*.h; do put "$header" "include/$header"; done
put $here/libxrt.a lib/libxrt.a
install -m 755 $here/libxrt.so.0 "$root/lib"
ln -sf libxrt.so.0 "$root/lib/libxrt.so"
configure $here/xrt.pc.in lib/pkgconfig/xrt.pc
configure $here/xrt-config.cmake.in lib/cmake/xrt/xrt-config.cmake
configure $here/xrt-config-version.cmake.in lib/cmake/xrt/xrt-config-version.cmake
put LICENSE share/doc/xrt/LICENSE
echo "Installed xrt $version in $root"
