"""The public targets, and what each may use."""

# For each target: its header, and the targets that it may use, along with all that those may.
LAYERS = {
    "wait:wait": ("wait/wait.h", []),
    "cancel:cancel": ("cancel/cancel.h", ["wait:wait"]),
    "event:event": ("event/event.h", ["wait:wait"]),
    "channel:channel": ("channel/channel.h", ["wait:wait"]),
    "channel:cancel": ("channel/cancel.h", ["channel:channel", "cancel:cancel"]),
    "select:case": ("select/case.h", ["channel:channel"]),
    "select:select": ("select/select.h", ["select:case", "event:event"]),
    "select:cancel": ("select/cancel.h", ["select:select", "cancel:cancel"]),
    "cosched:cosched": ("cosched/cosched.h", ["wait:wait", "cancel:cancel"]),
    "cosched:channel": ("cosched/channel.h", ["cosched:cosched", "channel:channel"]),
    "cosched:select": ("cosched/select.h", ["cosched:channel", "select:case"]),
    "channel:value": ("channel/value.h", ["channel:channel", "cancel:cancel"]),
    "channel:batch": ("channel/batch.h", ["channel:value"]),
    "channel:typed": ("channel/typed.h", ["channel:value"]),
    "select:value": ("select/value.h", ["select:case"]),
    "select:priority": ("select/priority.h", ["select:select", "cancel:cancel"]),
    "cosched:value": ("cosched/value.h", ["cosched:cosched", "channel:value"]),
    "cosched:batch": ("cosched/batch.h", ["cosched:value"]),
    "cosched:priority": ("cosched/priority.h", ["cosched:select"]),
    "cosched:io": ("cosched/io.h", ["cosched:cosched"]),
    "cosched:embed": ("cosched/embed.h", ["cosched:io"]),
    "cosched:dump": ("cosched/dump.h", ["cosched:cosched"]),
    "cosched:sim": ("cosched/sim.h", ["cosched:cosched"]),
}

def allowed(layer):
    """The layers that `layer` may reach.

    Args:
      layer: a key of LAYERS, in which each layer comes after those that it uses.

    Returns:
      Their keys, its own included.
    """
    reached = {layer: True}
    for name in reversed(LAYERS.keys()):
        if name in reached:
            reached.update({below: True for below in LAYERS[name][1]})
    return reached.keys()

def label(layer):
    return "//xrt/" + layer

def slug(layer):
    return layer.replace(":", "_")

def forbidden_path(target, layers):
    """A query for a path from `target` to any library but `layers` and the internal ones.

    An internal library depends on its own layer, so reaching one is caught through that.
    """
    permitted = "|".join([target, "//xrt/[a-z]+/internal:.*"] + [label(layer) for layer in layers])
    return 'somepath({0}, filter("^(?!({1})$)", kind(cc_library, deps({0}))))'.format(target, permitted)
