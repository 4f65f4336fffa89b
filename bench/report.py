"""Tables of medians, as Markdown and as a chart."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

# Of the nanoseconds or bytes that a table holds.
UNITS = {"µs": 1e3, "ms": 1e6, "MB": 1e6}


@dataclass
class Table:
    """A ratio is a row's first column over `against`, or else over the best of the others."""

    title: str
    unit: str
    rows: dict[str, dict[str, float]]
    has_mean: bool = False
    against: str | None = None
    digits: int = 2

    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows.values() for column in row))

    def ratios(self) -> dict[str, float]:
        own, *others = self.columns()
        found = {}
        for name, row in self.rows.items():
            peers = [row[peer] for peer in others if peer in row and self.against in (None, peer)]
            if peers:
                found[name] = row[own] / min(peers)
        if self.has_mean and found:
            found["geometric mean"] = statistics.geometric_mean(found.values())
        return found

    def markdown(self) -> str:
        columns, ratios = self.columns(), self.ratios()
        lines = [[self.unit, *columns, "Ratio"], ["---"] + ["--:"] * (len(columns) + 1)]
        for name in dict.fromkeys([*self.rows, *ratios]):
            row = self.rows.get(name, {})
            cells = [figure(row[c] / UNITS[self.unit]) if c in row else "" for c in columns]
            ratio = f"{ratios[name]:.{self.digits}f}" if name in ratios else ""
            lines.append([name, *cells, ratio])
        return f"### {self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.5 else f"{value:#.3g}"


def draw(tables: Sequence[Table], path: Path) -> None:
    from matplotlib.figure import Figure

    shown = [(table.title, table.ratios()) for table in tables if table.ratios()]
    heights = [len(ratios) + 2 for _, ratios in shown]
    chart = Figure(figsize=(7, 0.24 * sum(heights) + 0.5), layout="constrained")
    panels = chart.subplots(len(shown), squeeze=False, gridspec_kw={"height_ratios": heights})
    for (panel,), (title, ratios) in zip(panels, shown, strict=True):
        colours = ["#2a7f62" if ratio <= 1 else "#c8553d" for ratio in ratios.values()]
        bars = panel.barh(list(ratios), list(ratios.values()), color=colours)
        panel.bar_label(bars, fmt="%.2f", padding=3)
        panel.axvline(1, color="grey", linewidth=1)
        panel.set_xlim(0, max(1.15, 1.15 * max(ratios.values())))
        panel.invert_yaxis()
        panel.set_title(title, loc="left")
        panel.spines[["top", "right"]].set_visible(False)
    panels[-1][0].set_xlabel("falx over the best peer; shorter is better")
    chart.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
