"""Runs a script without rules_shell, which a project that depends on xrt may not have."""

def _script_impl(ctx):
    executable = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = executable, target_file = ctx.file.src, is_executable = True)
    repository = ctx.label.workspace_name
    return [
        DefaultInfo(executable = executable, runfiles = ctx.runfiles(ctx.files.data)),
        RunEnvironmentInfo({"XRT_RUNFILES": "../" + repository if repository else "."}),
    ]

script = rule(
    doc = """An executable script, with its data.

    `bazel run` starts it among the files of the main repository, which may be another project's.
    $XRT_RUNFILES is the way from there to this repository's.""",
    implementation = _script_impl,
    attrs = {
        "data": attr.label_list(allow_files = True),
        "src": attr.label(mandatory = True, allow_single_file = True),
    },
    executable = True,
)
