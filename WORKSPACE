# For ./bazelw, which builds offline. A project that depends on xrt never reads this file.
workspace(name = "xrt")

local_repository(
    name = "bazel_skylib",
    path = "third_party/bazel_skylib",
)

local_repository(
    name = "rules_cc",
    path = "third_party/rules_cc",
)

local_repository(
    name = "rules_python",
    path = "third_party/rules_python",
)

local_repository(
    name = "rules_shell",
    path = "third_party/rules_shell",
)

load("//third_party:prebuilt.bzl", "prebuilt_test_libraries")

prebuilt_test_libraries()
