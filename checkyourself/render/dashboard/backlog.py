"""The dashboard's backlog. Without scripts it is a plain list; with them it has filters."""

from collections.abc import Mapping

from checkyourself.model.audit import Backlog, BacklogItem
from checkyourself.model.finding import Severity
from checkyourself.model.rubric import CATEGORIES, category_order
from checkyourself.render.dashboard.markup import Html, card, facts, inline, listed, passage, tag

# A browser slows down well before the limits of a findings file.
MOST_ITEMS = 2000


def backlog_card(backlog: Backlog) -> Html:
    if not backlog.items:
        return card("Backlog", tag("p.muted", "There are no findings."), id="backlog")
    shown = sorted(backlog.items, key=lambda item: not item.finding.status.unresolved)[:MOST_ITEMS]
    batch = backlog.ids_in_batch
    left = len(backlog.items) - len(shown)
    rest = (
        f"{left:,} milder or resolved items are not on this page. `checkyourself backlog` has all."
    )
    categories = sorted(
        {item.finding.category for item in shown}, key=lambda c: (category_order(c), c)
    )
    return card(
        "Backlog",
        tag(
            "form",
            tag(
                "label.search",
                "Search",
                tag("input", type="search", name="text", placeholder="Search"),
            ),
            _select("Severity", {severity: severity for severity in Severity}),
            _select("Category", {id: _category(id) for id in categories}),
            _select("Status", {"unresolved": "Unresolved", "resolved": "Resolved"}),
            id="filters",
            role="search",
            hidden=True,
        ),
        tag("p.muted", id="shown", role="status"),
        tag("ol.items", *(_item(item, item.finding.id in batch) for item in shown)),
        tag("p.muted", inline(rest)) if left else "",
        id="backlog",
    )


def _select(label: str, options: Mapping[str, str]) -> Html:
    choices = (tag("option", text, value=value) for value, text in {"": "All", **options}.items())
    return tag("label", label, tag("select", *choices, name=label.lower()))


def _category(id: str) -> str:
    return f"{id} {CATEGORIES[id].name}" if id in CATEGORIES else id


def _item(item: BacklogItem, in_batch: bool) -> Html:
    finding = item.finding
    unresolved = finding.status.unresolved
    mark = "Fix next" if in_batch else "" if unresolved else finding.status
    where = str(finding.location or "")
    summary = tag(
        "summary",
        tag(f"span.pill.{finding.severity.lower()}", finding.severity),
        tag("span.what", tag("span", inline(finding.title)), tag("small", where) if where else ""),
        tag("span.mark", mark) if mark else "",
    )
    body = facts(
        (
            ("Risk", inline(finding.risk)),
            ("Evidence", listed(text for text in finding.evidence if text != where)),
            ("Fix", passage(finding.fix)),
            ("Verify", passage(finding.verification)),
            ("Roll back", passage(finding.rollback)),
            ("Waived", inline(finding.waiver.reason) if finding.waiver else ""),
            ("Category", _category(finding.category)),
            ("Id", tag("code", finding.id)),
        )
    )
    return tag(
        "li",
        tag("details", summary, body),
        data_severity=finding.severity,
        data_category=finding.category,
        data_status="unresolved" if unresolved else "resolved",
    )
