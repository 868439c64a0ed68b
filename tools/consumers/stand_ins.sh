#!/usr/bin/env bash
# Sourced by a script that has set $root and $work. Defines `bazel`, which is Bazel without the
# wrapper's flags, and $workspace_flags and $bzlmod_flags, which stand in for what Bazel itself
# would download. The registry is empty, so a module without a stand-in is an error.
: "${root:?}" "${work:?}"

tools=$("$root/bazelw" --tools)
bazel() {
  JAVA_HOME=$tools/lib/jvm "$tools/bin/bazel-real" --output_user_root="$tools/share/bazel" \
    --nohome_rc "$1" --noshow_progress --ui_event_filters=-info,-debug "${@:2}"
}

# empty_module NAME: makes one in $work/NAME, for the caller to add to.
empty_module() {
  mkdir -p "$work/$1"
  touch "$work/$1/WORKSPACE"
  echo "module(name = '$1')" >"$work/$1/MODULE.bazel"
  bzlmod_flags+=("--override_module=$1=$work/$1")
}

mkdir "$work/registry"
workspace_flags=(--noenable_bzlmod)
bzlmod_flags=(--enable_bzlmod --lockfile_mode=off "--registry=file://$work/registry")
for module in rules_cc bazel_skylib rules_python; do
  workspace_flags+=("--override_repository=$module=$root/third_party/$module")
  [[ $module == bazel_skylib ]] || bzlmod_flags+=("--override_module=$module=$root/third_party/$module")
done
cp -r "$("$root/bazelw" info install_base 2>/dev/null)/platforms" "$work"
for module in platforms rules_java rules_license rules_proto buildozer protobuf zlib apple_support; do
  empty_module $module
done
echo "use_repo(use_extension('//host:extension.bzl', 'host_platform'), 'host_platform')" \
  >>"$work/platforms/MODULE.bazel"
