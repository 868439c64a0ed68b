"""Draws how the speed-up varies with capacity, as SVG."""

import math

COLOURS = ("#1f6fb2", "#d9730d", "#2e8b57")
TICKS = (0.5, 1, 2, 4, 8)
WIDTH, HEIGHT, LEFT, TOP = 320, 250, 40, 62  # Of one panel's plot, and the room beside it.

# For each panel's title, and each line's label: the speed-up at each capacity.
Panels = dict[str, dict[str, list[float]]]


def y(speedup: float) -> float:
    """On a logarithmic scale, so that a loss looks as large as the same gain."""
    share = math.log2(speedup / TICKS[0]) / math.log2(TICKS[-1] / TICKS[0])
    return round(TOP + HEIGHT * (1 - share), 1)


def text(left: float, top: float, words: str, style: str = 'text-anchor="middle"') -> str:
    return f'<text x="{left}" y="{top}" {style}>{words}</text>'


def panel(title: str, capacities: list[int], lines: dict[str, list[float]]) -> list[str]:
    xs = [round(WIDTH * i / (len(capacities) - 1), 1) for i in range(len(capacities))]
    parts = [text(0, 20, title, 'font-weight="bold"')]
    for tick in TICKS:
        colour = "#333" if tick == 1 else "#ddd"
        parts.append(f'<path d="M0 {y(tick)}H{WIDTH}" stroke="{colour}"/>')
        parts.append(text(-6, y(tick) + 4, f"{tick}x", 'text-anchor="end"'))
    for x, capacity in list(zip(xs, capacities, strict=True))[::2]:
        parts.append(text(x, TOP + HEIGHT + 18, str(capacity)))
    parts.append(text(WIDTH / 2, TOP + HEIGHT + 38, "Capacity"))
    for index, (label, speedups) in enumerate(lines.items()):
        colour = COLOURS[index]
        points = " ".join(f"{x},{y(speedup)}" for x, speedup in zip(xs, speedups, strict=True))
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
        parts.append(text(70 * index, 40, label, f'fill="{colour}" font-weight="bold"'))
    return parts


def chart(capacities: list[int], panels: Panels) -> str:
    step = LEFT + WIDTH + 20
    size = f'width="{step * len(panels)}" height="{TOP + HEIGHT + 50}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for index, (title, lines) in enumerate(panels.items()):
        parts.append(f'<g transform="translate({LEFT + step * index})">')
        parts += [*panel(title, capacities, lines), "</g>"]
    return "\n".join([*parts, "</svg>\n"])
