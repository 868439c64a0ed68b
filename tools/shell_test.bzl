"""Tests written in shell. rules_shell is a dev dependency, so no public package may load this."""

load("@rules_shell//shell:sh_test.bzl", "sh_test")

def shell_test(name, **kwargs):
    """A small sh_test that sees the user's choice of tools, in $CC, $NM and $READELF."""
    sh_test(name = name, size = "small", env_inherit = ["CC", "NM", "READELF"], **kwargs)
