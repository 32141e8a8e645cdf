"""The dashboard's page. Its policy lets nothing load, and only its own script and style run."""

import base64
import hashlib
from importlib.resources import files

from checkyourself.model.access import MapPage
from checkyourself.model.audit import Audit, HistoryEntry, Report
from checkyourself.model.coverage import Row, RowStatus
from checkyourself.model.rubric import CATEGORIES, FLOOR_NOTICE, SURFACES, is_critical
from checkyourself.model.score import CategoryScore, Progress, Score, ScoreMode
from checkyourself.model.wording import counted, in_tenths
from checkyourself.render.access import extent, overview
from checkyourself.render.dashboard import charts
from checkyourself.render.dashboard.access import access_card
from checkyourself.render.dashboard.backlog import backlog_card
from checkyourself.render.dashboard.markup import Html, card, facts, inline, listed, tag
from checkyourself.render.progress import ahead, moved
from checkyourself.render.report import verdict

_SEVERITIES = {"P0": "do not ship", "P1": "before launch", "P2": "soon", "P3": "tidying"}
_STATUS_NAMES = {status: status.value for status in RowStatus} | {RowStatus.NOT_APPLICABLE: "N/A"}
_TREND_POINTS = 40
_TREND_NOTES = 3


def dashboard_html(report: Report) -> str:
    audit = report.audit
    name = audit.project or "Project"
    return _page(
        f"{name}: {audit.score.score}/100",
        tag("header", tag("p.muted", "checkyourself · production readiness"), tag("h1", name)),
        # This is the order on a phone. A wide screen moves the backlog below the other three.
        tag(
            "div.top",
            _overview(audit.score, audit.progress),
            backlog_card(report.backlog),
            _categories(audit.score),
            _trend(report),
        ),
        card("Notes", listed(audit.score.warnings), id="notes") if audit.score.warnings else "",
        _surfaces(audit),
        _learning(report),
        access_card(audit.access),
    )


def map_html(shown: MapPage) -> str:
    name = shown.whole.project
    return _page(
        f"{name}: access",
        tag("header", tag("p.muted", "checkyourself · access"), tag("h1", name)),
        access_card(shown.part, (*overview(shown.whole), extent(shown))),
    )


def _page(title: str, *parts: str) -> str:
    style, script = _asset("style.css"), _asset("filters.js")
    policy = (
        f"default-src 'none'; style-src '{_hash(style)}'; script-src '{_hash(script)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{title}, checkyourself"),
        tag("link", rel="icon", href="data:,"),
        tag("style", style),
    )
    page = tag("html", head, tag("body", tag("main", *parts), tag("script", script)), lang="en")
    return f"<!doctype html>\n{page}\n"


def _asset(name: str) -> Html:
    return Html(files(__package__).joinpath(name).read_text("utf-8"))


def _hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"


def _overview(score: Score, progress: Progress) -> Html:
    tone = "bad" if score.counts["P0"] else "warn" if score.counts["P1"] else "good"
    estimate = score.mode is not ScoreMode.COVERAGE_BACKED
    basis = "An estimate: no coverage file backs it." if estimate else "Backed by a coverage file."
    binding = (cap for cap in score.caps_applied if cap.cap == score.score < score.raw_score)
    headline, *caveats = moved(score, progress) or [""]
    words = tag(
        "div",
        tag("h2.verdict", verdict(score)),
        tag("p.moved", inline(headline)) if headline else "",
        tag("p", " ".join(ahead(score, progress))),
    )
    reasons = (
        *(f"Capped at {cap}. {reason}." for cap, reason in binding),
        f"Potential {score.potential} if every Unknown were Pass.",
        f"{score.confidence.capitalize()} confidence. {basis} {FLOOR_NOTICE}",
    )
    tiles = (
        tag(
            f"li.{severity.lower() if score.counts[severity] else 'none'}",
            tag("strong", f"{score.counts[severity]:,}"),
            tag("span", tag("b", f" {severity} "), tag("i", meaning)),
        )
        for severity, meaning in _SEVERITIES.items()
    )
    return tag(
        f"section.card.{tone}",
        tag("div.headline", charts.gauge(score), words),
        *(tag("p.caveat", inline(caveat)) for caveat in caveats),
        tag("ul.tiles", *tiles, aria_label="Unresolved findings"),
        tag("p.muted.floor", " ".join(reasons)),
        id="overview",
    )


def _trend(report: Report) -> Html:
    entries = report.history[-_TREND_POINTS:]
    if not entries:
        advice = (
            "Keep scores with `checkyourself score --history`, and pass that file as `--history`."
        )
        return card("Trend", tag("p.muted", inline(advice)), id="trend")
    latest = map(_entry, reversed(entries[-_TREND_NOTES:]))
    return card("Trend", charts.trend_line(entries), tag("ul.entries", *latest), id="trend")


def _entry(entry: HistoryEntry) -> Html:
    left = "" if entry.blockers is None else f" · {counted(entry.blockers, 'blocker')}"
    when = tag("span.muted", f"{left} · {entry.generated_at[:10]} ")
    return tag("li", tag("strong", str(entry.score)), when, entry.note)


def _categories(score: Score) -> Html:
    keys = {"earned": "Awarded", "lost": "Lost to findings", "unknown": "Unknown"}
    return card(
        "Categories",
        tag(
            "ul.legend",
            *(tag(f"li.{kind}", text) for kind, text in keys.items()),
            aria_hidden="true",
        ),
        tag("ul.categories", *map(_category, score.per_category)),
        id="categories",
    )


def _category(score: CategoryScore) -> Html:
    category = CATEGORIES[score.id]
    lost, unknown = score.lost_to_findings, score.lost_to_unknown
    return tag(
        "li",
        tag("span", tag("span.muted", f"{category.id} "), category.name),
        tag(
            "span.points",
            tag("strong", in_tenths(score.awarded)),
            f" / {category.weight}",
        ),
        charts.category_bar(score),
        tag("span.spoken", f" {float(lost):.1f} lost to findings, {float(unknown):.1f} unknown."),
    )


def _surfaces(audit: Audit) -> Html:
    rows = audit.rows or [Row(id, None) for id in SURFACES]
    settled = sum(row.settled for row in rows)
    return card(
        "Surfaces",
        tag("p.muted", f"{settled} of {len(rows)} are settled by evidence or a reason."),
        tag("ul.surfaces", *map(_surface, rows)),
        id="surfaces",
    )


def _surface(row: Row) -> Html:
    status = row.status if row.status and row.settled else RowStatus.UNKNOWN
    summary = tag(
        "summary",
        tag(f"span.pill.wide.{status.lower()}", _STATUS_NAMES[status]),
        tag("span.what", tag("span", tag("span.muted", f"{row.id} "), SURFACES[row.id].name)),
        tag("span.mark", "critical") if is_critical(row.category) else "",
    )
    needed = row.missing_evidence or (() if row.settled else ("A review of this surface",))
    terms = (
        ("Evidence", listed(row.evidence_reviewed)),
        ("Reason", inline(row.not_applicable_reason)),
        ("Needed", listed(needed)),
    )
    return tag("li", tag("details", summary, facts(terms)))


def _learning(report: Report) -> str:
    topics = [
        tag(
            "li",
            tag("strong", inline(topic.concept)),
            tag("p.muted", "From: ", inline(topic.trigger.title)),
        )
        for topic in report.plan.topics
    ]
    return card("What to learn", tag("ul.topics", *topics), id="learning") if topics else ""
