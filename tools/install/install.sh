#!/usr/bin/env bash
# Installs xrt under PREFIX. `bazel run` starts this among its data files.
set -euo pipefail

if [[ $# != 1 || -z $1 || $1 == -* ]]; then
  echo "usage: ./bazelw run -c opt //:install -- PREFIX" >&2
  exit 2
fi
prefix=$1
[[ $prefix == /* ]] || prefix=$BUILD_WORKING_DIRECTORY/$prefix
cd "$XRT_RUNFILES"
here=tools/install
version=$(sed -n 's/^    version = "\(.*\)",$/\1/p' MODULE.bazel)

put() { install -D -m 644 "$1" "$prefix/$2"; }
put_with_version() { put <(sed "s/@VERSION@/$version/" "$1") "$2"; }

for header in xrt/*.h xrt/*/*.h; do put "$header" "include/$header"; done
put $here/libxrt.a lib/libxrt.a
install -m 755 $here/libxrt.so.0 "$prefix/lib"
ln -sf libxrt.so.0 "$prefix/lib/libxrt.so"
put_with_version $here/xrt.pc.in lib/pkgconfig/xrt.pc
put $here/xrt-config.cmake lib/cmake/xrt/xrt-config.cmake
put_with_version $here/xrt-config-version.cmake.in lib/cmake/xrt/xrt-config-version.cmake
put LICENSE share/doc/xrt/LICENSE
echo "Installed xrt $version in $prefix"
