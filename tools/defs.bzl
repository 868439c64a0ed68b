"""What the BUILD files share."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")

# For the library's own sources: calls within one file stay direct in position-independent code.
#
# A program keeps a control-flow protection only if every object in it declares that protection, and
# nobody knows which programs an installed library will join. So this repository's own builds turn
# them all on. A Bazel project that depends on xrt compiles it with its own flags instead.
COPTS = ["-fno-semantic-interposition"] + select({
    "//tools:protected_aarch64": ["-mbranch-protection=standard"],
    "//tools:protected_x86_64": ["-fcf-protection=full"],
    "//conditions:default": [],
})

# For the two layers that every program links. Their fast paths are inline whatever the level.
SMALL_COPTS = COPTS + select({"//tools:optimized": ["-Os"], "//conditions:default": []})

# For targets that need a prebuilt library or run the build's tools on its outputs.
HOST_ONLY = select({
    "//tools/cross:emulated": ["//tools:unsupported"],
    "//conditions:default": [],
})

# For targets that a sanitizer's own runtime would change.
UNSANITIZED = select({
    "//tools:asan": ["//tools:unsupported"],
    "//tools:tsan": ["//tools:unsupported"],
    "//conditions:default": [],
})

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

def back_end(name, portable, linux = None, x86_64 = None, aarch64 = None):
    """The source that implements one internal header on the target platform.

    Args:
      name: of the filegroup.
      portable: the source for --define=xrt_backend=portable, and for platforms without their own.
      linux: the source for Linux on any processor.
      x86_64: in place of `linux`, the source for Linux on x86-64.
      aarch64: in place of `linux`, the source for Linux on AArch64.
    """
    native_sources = {"@platforms//os:linux": [linux]} if linux else {
        "//tools:linux_aarch64": [aarch64],
        "//tools:linux_x86_64": [x86_64],
    }
    native.filegroup(
        name = name + "_native",
        srcs = select(native_sources | {"//conditions:default": [portable]}),
    )
    native.filegroup(
        name = name,
        srcs = select({"//tools:portable": [portable], "//conditions:default": [name + "_native"]}),
    )
