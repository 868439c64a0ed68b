"""Gathers the files of a cc_library and of all that it depends on."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")

_PartsInfo = provider("The parts of a library.", fields = ["headers", "objects", "sources"])

def _objects(target):
    # These are position-independent wherever a shared library needs that.
    outputs = target[OutputGroupInfo].compilation_outputs.to_list()
    return [file for file in outputs if file.extension == "o"]

def _parts_impl(target, ctx):
    below = [dep[_PartsInfo] for dep in ctx.rule.attr.deps]
    headers = [file for file in ctx.rule.files.hdrs if "/internal/" not in file.path]
    return [_PartsInfo(
        headers = depset(headers, transitive = [parts.headers for parts in below]),
        objects = depset(_objects(target), transitive = [parts.objects for parts in below]),
        sources = depset(
            ctx.rule.files.srcs + ctx.rule.files.hdrs,
            transitive = [parts.sources for parts in below],
        ),
    )]

_parts = aspect(implementation = _parts_impl, attr_aspects = ["deps"])

def _files_impl(ctx):
    files = getattr(ctx.attr.library[_PartsInfo], ctx.attr.kind).to_list()
    return [DefaultInfo(files = depset([f for f in files if f.basename not in ctx.attr.without]))]

library_files = rule(
    doc = "The public headers, the position-independent objects, or all the sources.",
    implementation = _files_impl,
    attrs = {
        "kind": attr.string(mandatory = True, values = ["headers", "objects", "sources"]),
        "library": attr.label(mandatory = True, aspects = [_parts]),
        "without": attr.string_list(doc = "Base names to leave out."),
    },
)

def _archive_impl(ctx):
    # An archive knows its members by base name, and several layers have a cancel.c. So each is
    # named PACKAGE.TARGET.FILE, as in wait_internal.internal.lock.pic.o.
    members = []
    for file in ctx.files.objects:
        package = file.owner.package.removeprefix("xrt/").replace("/", "_")
        name = ".".join([package, file.owner.name, file.basename])
        members.append(ctx.actions.declare_file(ctx.label.name + "_members/" + name))
        ctx.actions.symlink(output = members[-1], target_file = file)
    toolchain = find_cpp_toolchain(ctx)
    ctx.actions.run(
        executable = toolchain.ar_executable,
        arguments = ["rcsD", ctx.outputs.out.path] + [member.path for member in members],
        inputs = depset(members, transitive = [toolchain.all_files]),
        outputs = [ctx.outputs.out],
        mnemonic = "Archive",
        use_default_shell_env = True,
    )

archive = rule(
    doc = "A static library with one member for each object.",
    implementation = _archive_impl,
    attrs = {
        "objects": attr.label(mandatory = True),
        "out": attr.output(mandatory = True),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
    toolchains = use_cpp_toolchain(),
)
