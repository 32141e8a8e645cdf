"""One rule's documentation, or the list of rules."""

from collections.abc import Mapping, Sequence

from checkyourself.model.rubric import CATEGORIES
from checkyourself.model.rule import Rule
from checkyourself.render.terminal.page import SEVERITY_TONES, Page


def rule_text(rule: Rule, page: Page) -> str:
    page.line((f"{rule.severity}  ", SEVERITY_TONES[rule.severity]), (rule.title, "bold"))
    scope = "; runs with --deep" if rule.deep else ""
    page.prose(f"{rule.id}; {rule.category} {CATEGORIES[rule.category].name}{scope}", indent=4)
    sections = {
        "Risk": rule.risk,
        "Fix": rule.fix,
        "Verify": rule.verify,
        "Roll back": rule.rollback,
        "Fires on": rule.fires_on,
        "Quiet on": rule.quiet_on,
        "Only in a gate": "It compares two sides, so a scan never reports it, and an ignore "
        "comment counts only for the change that adds it." * rule.of_change,
        "If it is wrong here": "Put this in a comment on the line or the one above, or add a "
        f"`suppress` entry to .checkyourself.yml.\n\n    checkyourself: ignore[{rule.id}] REASON",
    }
    for heading, text in sections.items():
        if text:
            page.heading(heading)
            page.prose(text, indent=4)
    return page.text()


def rule_list_text(families: Mapping[str, Sequence[Rule]], page: Page) -> str:
    widest = max(len(rule.id) for rules in families.values() for rule in rules)
    for title, rules in families.items():
        page.heading(title)
        for rule in rules:
            severity = f"{rule.severity}  ", SEVERITY_TONES[rule.severity]
            page.line(
                severity, f"{rule.id:{widest}}  {rule.title}", (" (--deep)" * rule.deep, "dim")
            )
    page.gap()
    page.prose(
        "Each shows the worst severity that it reports. `checkyourself explain RULE` tells more.",
        tone="dim",
    )
    return page.text()
