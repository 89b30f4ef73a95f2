#!/usr/bin/env python3
"""Turns lines of "contender collective bytes microseconds" into Markdown tables and a plot."""

import argparse
import html
import math
import statistics
import sys
from pathlib import Path

Samples = dict[str, dict[int, list[float]]]  # by contender, then by size

OURS = ("fabcoll", "fabcoll-mem")
COLORS = ("#0072b2", "#009e73", "#d55e00", "#e69f00", "#cc79a7", "#56b4e9", "#000000", "#999999")
WIDTH, HEIGHT, MARGIN = 420, 340, 50


def read(lines: list[str]) -> dict[str, Samples]:
    results: dict[str, Samples] = {}
    for line in lines:
        try:
            contender, collective, size, time = line.split()
            count, microseconds = int(size), float(time)
        except ValueError:
            print(line, file=sys.stderr)  # a library's own remark
            continue
        by_size = results.setdefault(collective, {}).setdefault(contender, {})
        by_size.setdefault(count, []).append(microseconds)
    return {collective: dict(sorted(samples.items())) for collective, samples in results.items()}


def name_size(size: int) -> str:
    for unit, shift in (("G", 30), ("M", 20), ("K", 10)):
        if size % (1 << shift) == 0:
            return f"{size >> shift}{unit}"
    return str(size)


def describe(times: list[float]) -> str:
    median = statistics.median(times)
    digits = max(0, 2 - math.floor(math.log10(median)))
    return f"{median:.{digits}f} ±{50 * (max(times) - min(times)) / median:.0f}%"


def sizes_of(samples: Samples) -> list[int]:
    return sorted(set.intersection(*(set(by_size) for by_size in samples.values())))


def lead(ours: list[float], theirs: list[float]) -> float:
    """The two were taken by turns, so each pair saw the machine in much the same state."""
    return statistics.median(their / our for our, their in zip(ours, theirs, strict=True))


def print_table(collective: str, samples: Samples) -> None:
    sizes = sizes_of(samples)
    rivals = [name for name in samples if name not in OURS]
    ratios = {
        name: [
            min(lead(samples[name][size], samples[rival][size]) for rival in rivals)
            for size in sizes
        ]
        for name in OURS
        if name in samples and rivals
    }
    heads = [collective, *samples, *(f"Ratio of {name}" for name in ratios)]
    print("\n| " + " | ".join(heads) + " |\n|" + "--:|" * len(heads))
    for row, size in enumerate(sizes):
        cells = [name_size(size), *(describe(by_size[size]) for by_size in samples.values())]
        print("| " + " | ".join(cells + [f"{each[row]:.2f}" for each in ratios.values()]) + " |")
    for name, each in ratios.items():
        mean = statistics.geometric_mean(each)
        print(f"\n{collective}, {name}: geometric mean {mean:.2f}, lowest {min(each):.2f}")


def label(x: float, y: float, text: str, anchor: str = "middle", color: str = "black") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{color}">{html.escape(text)}</text>'


def draw_panel(collective: str, samples: Samples) -> list[str]:
    """Median time against size, both on logarithmic axes."""
    sizes = sizes_of(samples)
    medians = {n: [statistics.median(times[s]) for s in sizes] for n, times in samples.items()}
    low = math.floor(math.log10(min(map(min, medians.values()))))
    high = math.floor(math.log10(max(map(max, medians.values())))) + 1

    def x(size: int) -> float:
        share = math.log(size / sizes[0]) / (math.log(sizes[-1] / sizes[0]) or 1)
        return MARGIN + share * (WIDTH - 1.5 * MARGIN)

    def y(time: float) -> float:
        return HEIGHT - MARGIN - (math.log10(time) - low) / (high - low) * (HEIGHT - 2 * MARGIN)

    parts = [label(WIDTH / 2, MARGIN - 10, f"{collective}: µs against bytes")]
    for time in (10.0**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{MARGIN} {y(time):.1f}H{WIDTH - MARGIN / 2}" stroke="#ddd"/>')
        parts.append(label(MARGIN - 4, y(time) + 4, f"{time:g}", "end"))
    for index, size in enumerate(sizes):
        parts.append(label(x(size), HEIGHT - MARGIN + 16 + index % 2 * 14, name_size(size)))
    for index, (name, times) in enumerate(medians.items()):
        color = COLORS[index % len(COLORS)]
        points = " ".join(f"{x(s):.1f},{y(t):.1f}" for s, t in zip(sizes, times, strict=True))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{color}" stroke-width="2"/>')
        parts.append(label(MARGIN + 6, MARGIN + 14 * (index + 1), name, "start", color))
    return parts


def draw(title: str, results: dict[str, Samples]) -> str:
    width = WIDTH * len(results)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{HEIGHT}"'
        ' font-family="sans-serif" font-size="11">',
        '<rect width="100%" height="100%" fill="white"/>',
        label(width / 2, 18, title),
    ]
    for index, (collective, samples) in enumerate(results.items()):
        parts += [f'<g transform="translate({index * WIDTH})">', *draw_panel(collective, samples)]
        parts.append("</g>")
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path, metavar="FILE.svg")
    parser.add_argument("title")
    options = parser.parse_args()
    results = read(sys.stdin.read().splitlines())
    if not results:
        sys.exit("there are no times to report")
    print(f"{options.title}. Times are medians over the passes in µs, ± half their range.")
    print("A ratio is a rival's time over ours: the median of the passes, for the closest rival.")
    for collective, samples in results.items():
        print_table(collective, samples)
    if options.plot:
        try:
            options.plot.write_text(draw(options.title, results), encoding="utf-8")
        except OSError as error:
            sys.exit(f"cannot write the plot: {error}")
        print(f"\nThe plot is in {options.plot}.")


if __name__ == "__main__":
    main()
