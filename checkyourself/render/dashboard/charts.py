"""The dashboard's drawings, as inline SVG. Each has its numbers in text as well."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from checkyourself.model.audit import HistoryEntry
from checkyourself.model.rubric import CATEGORIES
from checkyourself.model.score import CategoryScore, Score
from checkyourself.render.dashboard.markup import Html, tag


def gauge(score: Score) -> Html:
    def arc(kind: str, value: int) -> Html:
        dashes = f"{value} 100"
        return tag(f"circle.{kind}", cx=60, cy=60, r=52, pathLength=100, stroke_dasharray=dashes)

    arcs = arc("track", 100), arc("potential", score.potential), arc("value", score.score)
    return tag(
        "div.gauge",
        tag("svg", *arcs, viewBox="0 0 120 120", aria_hidden="true"),
        tag("p", tag("strong", str(score.score), id="score"), tag("span", " of 100")),
    )


def category_bar(category: CategoryScore) -> Html:
    """What was earned, then what findings took. The rest is Unknown."""
    weight = CATEGORIES[category.id].weight
    lost = category.awarded + category.lost_to_findings
    parts = {"unknown": Fraction(weight), "lost": lost, "earned": category.awarded}
    bars = (
        tag(f"rect.{kind}", width=f"{float(end) / weight:.1%}", height="100%")
        for kind, end in parts.items()
    )
    return tag("svg.bar", *bars, aria_hidden="true")


def trend_line(entries: Sequence[HistoryEntry]) -> Html:
    """Positions are percentages, so the drawing fits any width and its labels keep their size."""
    step = 88 / max(1, len(entries) - 1)
    spots = [(f"{9 + n * step:.2f}%", _height(entry.score)) for n, entry in enumerate(entries)]
    grid = (
        part
        for level in (0, 50, 100)
        for part in (
            tag("line.grid", x1="30", x2="100%", y1=_height(level), y2=_height(level)),
            tag("text", str(level), x="24", y=_height(level)),
        )
    )
    lines = (tag("line.path", x1=x1, y1=y1, x2=x2, y2=y2) for (x1, y1), (x2, y2) in pairwise(spots))
    dots = (
        tag("circle", tag("title", f"{e.generated_at[:10]}: {e.score} {e.note}"), cx=x, cy=y, r=4)
        for e, (x, y) in zip(entries, spots, strict=True)
    )
    label = f"The score went from {entries[0].score} to {entries[-1].score}."
    return tag("svg.trend", *grid, *lines, *dots, role="img", aria_label=label)


def _height(score: int) -> str:
    return f"{94 - 0.88 * score:.2f}%"
