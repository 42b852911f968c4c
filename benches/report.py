"""The table and the plot."""

from pathlib import Path

from figures import Figure, Row, Unit

HEADER = ["Work", "Holdbook", "p50, p99", "Baseline", "Its figure", "Its p50, p99", "Ratio"]


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _amount(value: float, unit: Unit) -> str:
    return _number(value) + (unit if unit in ("/s", "x") else f" {unit}")


def _percentiles(figure: Figure) -> str:
    if not figure.latencies:
        return ""
    p50, p99 = figure.percentile(50), figure.percentile(99)
    scale, unit = (1000, "ms") if p50 >= 100 else (1, "µs")
    return f"{_number(p50 / scale)}, {_number(p99 / scale)} {unit}"


def cells(row: Row) -> list[str]:
    ours, theirs = (
        [_amount(each.value, row.unit), _percentiles(each)] for each in (row.ours, row.theirs)
    )
    ratio = f"{row.ratio:.2f}x" if row.ratio < 10 else f"{row.ratio:,.0f}x"
    name = f"{row.name} (**{row.flaw}**)" if row.flaw else row.name
    return [name, *ours, row.baseline, *theirs, ratio]


def table(rows: list[Row]) -> str:
    """Markdown that also lines up in a terminal."""
    lines = [HEADER, *map(cells, rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    padded = (map(str.ljust, line, widths) for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in padded)


def plot(rows: list[Row], path: Path) -> None:
    from matplotlib.figure import Figure as Canvas

    canvas = Canvas(figsize=(10, 1 + 0.2 * len(rows)), layout="constrained")
    axes, places = canvas.subplots(), range(len(rows))
    colours = ["#c8553d" if row.ratio < 1 else "#2a6f97" for row in rows]
    axes.barh(places, [row.ratio - 1 for row in rows], left=1, color=colours)
    axes.set_yticks(places, [f"{row.name} / {row.baseline}" for row in rows], fontsize=8)
    axes.set(xscale="log", ylim=(len(rows), -1))
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.axvline(1, color="grey", linewidth=0.8)
    axes.set_xlabel("Times better than the baseline.")
    canvas.savefig(path, dpi=110)
