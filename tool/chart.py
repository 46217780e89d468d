"""Makes the chart or the tables of docs/benchmarks.md from the file of `./run benchmark --json FILE`."""
import argparse
import html
import json
import math
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

# In the order of the page. A row belongs to the first group whose pattern matches the start of its work.
GROUPS = {
    "Time steps of the examples": r"hydro|particles",
    "Streaming loops and stencils": r"(copy|mul|add|triad|dot)\b|\d-point|shape|transform|capturing",
    "Block kernels": r"transpose$|matrix product|histogram|n-body|warp|group",
    "Algorithms": r"(reproducible )?reduce\b|scan|sort|sum and",
    "Patterns": r"accumulateInto|reduceAlong|reduceSegments",
    "Launches, graphs and allocation": r"launch|graph|allocate",
    "Copies": r"upload|download|image|memcpy|makeAvailable|transposing",
    "Checked, bookkeeping and compiling": r".*against (serial|what a kernel)|ten times|compile",
    "Other rows": r"",
}
COLOURS = {"cuda": "#009e73", "openmp": "#0072b2", "tbb": "#e69f00", "serial": "#56b4e9", "checked": "#cc79a7",
           "compiler": "#666666"}
MARGIN, LETTER, AXIS, BAR = 12, 6, 430, 12  # in pixels


class Row(NamedTuple):
    backend: str
    unit: str
    ferry: float
    baseline: float
    ratio: float


Groups = dict[str, dict[str, list[Row]]]  # by title, and then by work


def split(name: str) -> tuple[str, str]:
    """The back end of a row, and its work."""
    name = name.split("/iterations")[0]
    for backend in COLOURS:
        if name.startswith(f"{backend} ") or name.endswith(f" on {backend}"):
            return backend, name.removeprefix(f"{backend} ").removesuffix(f" on {backend}")
    if not name.startswith("compile"):
        sys.exit(f"the row '{name}' names no back end that has a colour")
    return "compiler", name


def read(path: str) -> Groups:
    groups: Groups = {title: {} for title in GROUPS}
    with open(path) as file:
        for entry in json.load(file)["benchmarks"]:
            if entry.get("ratio", 0) <= 0:
                sys.exit(f"the row '{entry['name']}' has no ratio: {entry.get('label', '')}")
            backend, work = split(entry["name"])
            title = next(title for title, pattern in GROUPS.items() if re.match(pattern, work))
            row = Row(backend, entry["label"], entry["ferry"], entry["baseline"], entry["ratio"])
            groups[title].setdefault(work, []).append(row)
    return {title: works for title, works in groups.items() if works}


def tables(groups: Groups) -> Iterator[str]:
    def number(value: float) -> str:
        return f"{float(f'{value:.4g}'):g}"

    for title, works in groups.items():
        yield f"### {title}\n\n| Work | On | Unit | ferry | Baseline | Ratio |\n|---|---|---|--:|--:|--:|"
        for work, rows in works.items():
            for row in rows:
                yield f"| {work} | {row.backend} | {row.unit} | {number(row.ferry)} | {number(row.baseline)} | {row.ratio:.2f} |"
        yield ""


def text(x: float, y: float, words: str, anchor: str = "start", more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{more}>{html.escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.0f}" width="{width:.1f}" height="{height:.0f}" fill="{colour}"/>'


def chart(groups: Groups) -> Iterator[str]:
    """Bars from 1 on a logarithmic axis, which is as long as the ratios need."""
    every = [row for works in groups.values() for rows in works.values() for row in rows]
    low = math.floor(math.log2(min(0.5, *(row.ratio for row in every))))
    high = math.ceil(math.log2(max(2, *(row.ratio for row in every))))
    labels = 2 * MARGIN + LETTER * max(50, *(len(work) for works in groups.values() for work in works))
    width = labels + AXIS + 80

    def x_of(ratio: float) -> float:
        return labels + 35 + (math.log2(ratio) - low) / (high - low) * AXIS

    bold = ' font-size="13" font-weight="bold"'
    parts = [text(MARGIN, 22, "The ratio of ferry to its baseline: to the right of 1, ferry is better", more=bold)]
    for place, backend in enumerate(name for name in COLOURS if any(row.backend == name for row in every)):
        parts += [box(MARGIN + 95 * place, 34, 14, 11, COLOURS[backend]), text(MARGIN + 95 * place + 19, 44, backend)]
    parts.append(text(width - MARGIN, 44, "ratio, on a logarithmic axis", "end"))

    y = 50
    for title, works in groups.items():
        y += 30
        parts.append(text(MARGIN, y - 7, title, more=bold))
        top, bars = y, []
        for number, (work, rows) in enumerate(works.items()):
            height = BAR * len(rows) + 4
            if number % 2 == 0:
                parts.append(box(MARGIN, y, width - 2 * MARGIN, height, "#f2f4f5"))
            bars.append(text(labels, y + height / 2 + 4, work, "end"))
            for place, row in enumerate(rows):
                left, right = sorted((x_of(1), x_of(row.ratio)))
                line = y + 2 + BAR * place
                bars.append(box(left - 1, line + 1, right - left + 2, BAR - 2, COLOURS[row.backend]))
                x, anchor = (right + 4, "start") if row.ratio >= 1 else (left - 4, "end")
                bars.append(text(x, line + 10, f"{row.ratio:.2f}", anchor, ' font-size="10"'))
            y += height
        for power in range(low, high + 1):
            x = x_of(2.0**power)
            parts.append(box(x - 0.5, top, 1, y - top, "#dde1e4" if power else "#333333"))
            parts.append(text(x, top - 6, f"{2**power}" if power >= 0 else f"1/{2**-power}", "middle"))
        parts += bars

    yield (f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{y + MARGIN}" '
           f'viewBox="0 0 {width} {y + MARGIN}" font-family="DejaVu Sans, sans-serif" font-size="11">')
    yield box(0, 0, width, y + MARGIN, "white")
    yield from parts
    yield "</svg>"


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file")
parser.add_argument("--tables", action="store_true", help="print Markdown tables in place of the SVG")
options = parser.parse_args()
print("\n".join((tables if options.tables else chart)(read(options.file))))
