"""A boolean build setting. bazel_skylib has one, but users would then need that module too."""

bool_flag = rule(
    doc = "A flag for the command line, which a config_setting can test.",
    implementation = lambda ctx: [],
    build_setting = config.bool(flag = True),
)
