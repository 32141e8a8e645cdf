"""The report and the learning plan, as Markdown."""

from collections.abc import Sequence

from checkyourself.model.audit import Audit, BacklogItem, Report, Topic
from checkyourself.model.rubric import CATEGORIES, FLOOR_NOTICE
from checkyourself.model.score import Score
from checkyourself.render.json_score import points
from checkyourself.render.markdown.text import code, passage, prose, table
from checkyourself.render.outline import bullets, document, section, surfaces_table
from checkyourself.render.progress import ahead, moved
from checkyourself.render.terminal.findings import counts_in_words

_IN_FULL = 50


def verdict(score: Score) -> str:
    if score.counts["P0"]:
        return "Do not ship"
    return "Not ready" if score.counts["P1"] else "No blocker found"


def report_markdown(report: Report) -> str:
    audit, backlog = report.audit, report.backlog
    batch = backlog.ids_in_batch
    waiting = [
        i for i in backlog.items if i.finding.status.unresolved and i.finding.id not in batch
    ]
    waiting = [item for item in waiting if not item.gap][:_IN_FULL]
    caution = "These are the most severe. Whether they are safe to fix together is not known."
    return document(
        _title("Production readiness", audit),
        _summary(audit.score),
        prose(" ".join((*moved(audit.score, audit.progress), *ahead(audit.score, audit.progress)))),
        FLOOR_NOTICE,
        section("Notes", bullets(map(prose, audit.score.warnings))),
        section("Fix first", caution * (len(backlog.batch) > 1), *map(_cause, backlog.causes)),
        section("Score", _categories(audit.score)),
        section("Backlog", _backlog(report)),
        section("Then fix", *map(_in_full, waiting)),
        section("Coverage", _coverage(audit)),
        section("Trend", _trend(report)),
        section("What to learn", bullets(map(_seed, report.plan.topics))),
    )


def learning_plan_markdown(report: Report) -> str:
    plan = report.plan
    return document(
        _title("Learning plan", report.audit),
        f"Level: **{plan.level}**. {plan.level_basis} It describes the findings, not a person.",
        FLOOR_NOTICE,
        section("Topics", *map(_topic, plan.topics)),
        section("The first seven days", bullets(map(prose, plan.seven_days))),
        section("The first thirty days", bullets(map(prose, plan.thirty_days))),
    )


def _title(kind: str, audit: Audit) -> str:
    return f"# {kind}: {prose(audit.project)}" if audit.project else f"# {kind}"


def _summary(score: Score) -> str:
    sentences = [
        f"**{verdict(score)}. Score {score.score}/100**",
        f"({score.mode}, {score.confidence} confidence).",
        f"Unresolved: {counts_in_words(score.counts) or 'none'}.",
    ]
    if score.potential > score.score:
        sentences.append(f"It would be {score.potential} if every Unknown were Pass.")
    return " ".join(sentences)


def _categories(score: Score) -> str:
    rows = (
        (
            f"{category.id} {CATEGORIES[category.id].name}",
            f"{points(category.awarded)} of {CATEGORIES[category.id].weight}",
            str(points(category.lost_to_findings) or ""),
            str(points(category.lost_to_unknown) or ""),
        )
        for category in score.per_category
    )
    heads = ("Category", "Points:", "Lost to findings:", "Lost to Unknown rows:")
    caps = bullets(f"At most {cap}: {reason}." for cap, reason in score.caps_applied)
    return f"{table(heads, rows)}\n\nThe points add up to {score.raw_score}.\n\n{caps}".rstrip()


def _backlog(report: Report) -> str:
    rows = [
        (
            f.severity,
            prose(f.title),
            code(str(f.location)) if f.location else "",
            f.status,
            code(f.id),
        )
        for f in (item.finding for item in report.backlog.items)
    ]
    return table(("Severity", "Finding", "Where", "Status", "Id"), rows) if rows else "Empty."


def _cause(items: Sequence[BacklogItem]) -> str:
    first, *rest = items
    alike = [i.finding for i in rest if i.finding.fix == first.finding.fix]
    rows = (f"{prose(f.title)} ({code(str(f.location or f.id))})" for f in alike)
    also = f"**The same fix settles:**\n\n{bullets(rows, _IN_FULL)}" if alike else ""
    others = [item for item in rest if item.finding.fix != first.finding.fix][:_IN_FULL]
    return document(_in_full(first), also, *map(_in_full, others)).rstrip()


def _in_full(item: BacklogItem) -> str:
    finding = item.finding
    where = [str(finding.location)] if finding.location else []
    evidence = bullets((code(text) for text in finding.evidence if text not in where), 10)
    parts = {
        "Risk": finding.risk,
        "Fix": finding.fix,
        "Verify": finding.verification,
        "Roll back": finding.rollback,
    }
    return document(
        f"### {finding.severity} {prose(finding.title)}",
        ", ".join(map(code, (*where, finding.id))),
        evidence,
        *(f"**{label}.** {passage(text)}" for label, text in parts.items() if text),
    ).rstrip()


def _coverage(audit: Audit) -> str:
    if not audit.rows:
        return "No rows were given, so all 20 surfaces are Unknown."
    return surfaces_table(audit.rows)


def _trend(report: Report) -> str:
    rows = [
        (prose(e.generated_at[:10]), str(e.score), prose(e.note), f"{e.blockers}" * bool(e.counts))
        for e in report.history
    ]
    return table(("Date", "Score:", "Note", "Blockers:"), rows) if rows else ""


def _seed(topic: Topic) -> str:
    return f"{prose(topic.concept)} ({code(topic.trigger.id)})"


def _topic(topic: Topic) -> str:
    finding = topic.trigger
    others = f", and {topic.occurrences - 1:,} more" if topic.occurrences > 1 else ""
    return document(
        f"### {prose(topic.concept)}",
        f"From {finding.severity} {prose(finding.title)} ({code(finding.id)}){others}.",
        f"**Why it matters.** {prose(topic.why_it_matters)}",
        f"**Exercise.** {passage(topic.exercise)}",
    ).rstrip()
