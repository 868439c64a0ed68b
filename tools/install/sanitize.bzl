"""The flag //:sanitize, and what it does to the install."""

SANITIZERS = ["address", "thread"]

_COPT = "//command_line_option:copt"
_FLAG = "//:sanitize"
_Info = provider("The value of the flag.", fields = ["sanitizer"])

def _flag_impl(ctx):
    value = ctx.build_setting_value
    if value != "none" and value not in SANITIZERS:
        fail("--%s is '%s', not none, %s" % (ctx.label, value, " or ".join(SANITIZERS)))
    return [_Info(sanitizer = value if value in SANITIZERS else None)]

sanitize_flag = rule(
    doc = "A flag for the command line: none, or one of SANITIZERS.",
    implementation = _flag_impl,
    build_setting = config.string(flag = True),
)

def _instrument_impl(settings, _attr):
    if settings[_FLAG] not in SANITIZERS:
        return {_COPT: settings[_COPT]}
    for_reports = ["-g1", "-fno-omit-frame-pointer"]
    return {_COPT: for_reports + settings[_COPT] + ["-fsanitize=" + settings[_FLAG]]}

_instrument = transition(implementation = _instrument_impl, inputs = [_COPT, _FLAG], outputs = [_COPT])

instrumented = rule(
    doc = "The same files, compiled with the sanitizer if there is one.",
    implementation = lambda ctx: [DefaultInfo(files = depset(ctx.files.files))],
    attrs = {"files": attr.label(mandatory = True, cfg = _instrument)},
)

def _compiler_flag_impl(ctx):
    sanitizer = ctx.attr._flag[_Info].sanitizer
    file = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.write(file, "-fsanitize=" + sanitizer if sanitizer else "")
    return [DefaultInfo(files = depset([file]))]

compiler_flag = rule(
    doc = "A file that holds the compiler's flag for the sanitizer, or nothing.",
    implementation = _compiler_flag_impl,
    attrs = {"_flag": attr.label(default = _FLAG)},
)
