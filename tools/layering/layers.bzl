"""The public targets, what each may use, and which internal targets are parts of it."""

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
    "cancel:case": ("cancel/case.h", ["cancel:cancel", "select:case"]),
    "cosched:case": ("cosched/case.h", ["cosched:io", "select:case"]),
    "sync:sync": ("sync/sync.h", ["wait:wait", "cancel:cancel"]),
    "sync:case": ("sync/case.h", ["sync:sync", "select:case"]),
    "topic:topic": ("topic/topic.h", ["channel:value", "sync:sync"]),
    "task:pool": ("task/pool.h", ["cosched:cosched"]),
    "task:group": ("task/group.h", ["task:pool"]),
    "task:offload": ("task/offload.h", ["cosched:cosched"]),
    "task:task": ("task/task.h", ["task:group", "task:offload"]),
    "task:case": ("task/case.h", ["task:group", "select:case"]),
    "task:dump": ("task/dump.h", ["task:pool", "cosched:dump"]),
    "net:net": ("net/net.h", ["cosched:cosched", "task:offload"]),
    "net:case": ("net/case.h", ["net:net", "select:case"]),
}

# What //xrt/cxx may use: nothing that needs descriptors, which Windows lacks. It is not in LAYERS,
# since its header is not C and //xrt does not include it.
CXX_LAYERS = [layer for layer in LAYERS if layer not in ["cosched:io", "cosched:embed", "cosched:case"]]

_REACTOR = [
    "cosched/internal:reactor",
    "platform/internal:descriptor",
    "platform/internal:poller",
    "platform/internal:socket",
]

# An internal target counts as each layer that it is listed under. One that is not listed is
# forbidden to all.
INTERNALS = {
    "wait:wait": [
        "platform/internal:base",
        "platform/internal:clock",
        "platform/internal:errors",
        "platform/internal:futex",
        "platform/internal:thread",
        "wait/internal:internal",
    ],
    "cancel:cancel": [
        "cancel/internal:internal",
        "cancel/internal:token_thread",
        "platform/internal:notifier",
        "platform/internal:signals",
        "platform/internal:thread_start",
        "platform/internal:wakeup",
    ],
    "event:event": ["event/internal:internal"],
    "channel:channel": ["channel/internal:internal"],
    "channel:value": ["channel/internal:items"],
    "select:case": ["select/internal:internal", "select/internal:ordered"],
    "select:select": ["select/internal:thread"],
    "cosched:cosched": [
        "cosched/internal:internal",
        "platform/internal:asan_switch",
        "platform/internal:context",
        "platform/internal:cxx_runtime",
        "platform/internal:pages",
    ],
    "sync:sync": ["sync/internal:internal"],
    "cosched:dump": ["cosched/internal:dump"],
    "task:pool": ["task/internal:internal", "platform/internal:processors"],
    "cosched:io": _REACTOR,
    "net:net": _REACTOR + [
        "net/internal:endpoint",
        "net/internal:internal",
        "platform/internal:network",
    ],
}

def parts(layer):
    """All the targets that make up `layer`, without the leading //xrt/."""
    return [layer, layer + "_header"] + INTERNALS.get(layer, [])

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
    """A query for a path from `target` to any library that is no part of one of `layers`."""
    permitted = "|".join([target] + [label(part) for layer in layers for part in parts(layer)])
    return 'somepath({0}, filter("^(?!({1})$)", kind(cc_library, deps({0}))))'.format(target, permitted)
