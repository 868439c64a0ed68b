"""What the BUILD files share."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

# For the library's own sources: calls within one file stay direct in position-independent code.
#
# A program keeps a control-flow protection only if every object in it declares that protection, and
# nobody knows which programs an installed library will join. So this repository's own builds turn
# them all on. A Bazel project that depends on xrt compiles it with its own flags instead.
COPTS = select({
    "@platforms//os:macos": [],
    "@platforms//os:windows": [],
    "//conditions:default": ["-fno-semantic-interposition"],
}) + select({
    "//tools:protected_aarch64": ["-mbranch-protection=standard"],
    "//tools:protected_x86_64": ["-fcf-protection=full"],
    "//conditions:default": [],
})

THREAD_LINKOPTS = select({
    "@platforms//os:windows": ["-lsynchronization"],
    "//conditions:default": ["-pthread"],
})

# See xrt/platform/internal/back_end.h.
BACK_END_DEFINES = select({
    "//tools:portable": ["XRT_PORTABLE"],
    "//conditions:default": [],
})

# For targets that need a prebuilt library or run the build's tools on its outputs.
HOST_ONLY = select({
    "//tools/cross:emulated": ["//tools:unsupported"],
    "//conditions:default": [],
})

# For tests of descriptors, forks or Linux's system calls.
NOT_ON_WINDOWS = select({
    "@platforms//os:windows": ["//tools:unsupported"],
    "//conditions:default": [],
})

# For targets that a sanitizer's own runtime would change.
UNSANITIZED = select({
    "//tools:asan": ["//tools:unsupported"],
    "//tools:tsan": ["//tools:unsupported"],
    "//conditions:default": [],
})

def internal_library(name, **kwargs):
    """A part of the library that users cannot name. tools/layering/layers.bzl gives it a layer."""
    cc_library(
        name = name,
        copts = COPTS,
        local_defines = BACK_END_DEFINES,
        visibility = ["//xrt:__subpackages__"],
        **kwargs
    )

def public_library(name, header, uses = [], srcs = [], internal = []):
    """A target that users depend on.

    Internal targets lie below it, and some need its types. They depend on `name`_header, which is
    the header without the code.

    Args:
      name: of the target.
      header: its one public header.
      uses: the public targets that it uses.
      srcs: its public functions.
      internal: the internal targets that those call.
    """
    cc_library(
        name = name + "_header",
        hdrs = [header],
        visibility = ["//xrt:__subpackages__"],
        deps = uses,
    )
    cc_library(
        name = name,
        srcs = srcs,
        hdrs = [header],
        copts = COPTS,
        visibility = ["//visibility:public"],
        deps = uses + internal,
    )

def xrt_test(name, deps, srcs = None, size = "small", **kwargs):
    """A googletest in `name`.cc that fails if a case leaks memory from the allocator."""
    cc_test(
        name = name,
        size = size,
        srcs = srcs or [name + ".cc"],
        deps = deps + ["//xrt/testing", "@googletest//:gtest", "@googletest//:gtest_main"],
        **kwargs
    )

def xrt_benchmark(name, deps):
    """A google-benchmark in `name`.cc."""
    cc_binary(
        name = name,
        testonly = True,
        srcs = [name + ".cc"],
        target_compatible_with = HOST_ONLY + UNSANITIZED,
        deps = deps + ["//xrt/bench", "@google_benchmark//:benchmark", "@google_benchmark//:benchmark_main"],
    )
