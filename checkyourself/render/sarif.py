"""A result as SARIF 2.1.0, in the form that GitHub's code scanning asks for."""

from collections import Counter
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from checkyourself import __version__
from checkyourself.model.finding import Finding, Location, Severity, by_priority
from checkyourself.model.results import GateResult
from checkyourself.model.rubric import SURFACES
from checkyourself.model.rule import Rule
from checkyourself.model.wording import clipped, printable
from checkyourself.render.markdown.text import passage
from checkyourself.render.review import Result, in_repository, split_fix, triage

Json = dict[str, Any]

LEVELS = {Severity.P0: "error", Severity.P1: "error", Severity.P2: "warning", Severity.P3: "note"}

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
# Code scanning shows these as critical, high, medium and low.
_SECURITY_SEVERITIES = {"P0": "9.5", "P1": "8.0", "P2": "5.5", "P3": "2.0"}
_SECURITY_CATEGORIES = ("C1", "C2", "C3", "C4", "C10")
_MOST_RESULTS = 25_000
_LONGEST_DESCRIPTION = 1024
# In a message, brackets make a link and braces a placeholder.
_MESSAGE_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def sarif_log(result: Result) -> Json:
    """Every unresolved finding of the head, old ones too.

    Code scanning closes an alert that an upload leaves out, and shows a suppressed result as
    open. So old findings must be here, and waived ones must not. Each copy of a secret keeps an
    alert of its own, which another copy does not close.
    """
    listed = (one for f in result.findings for one in (f.secret and f.parts) or (f,))
    unresolved = sorted((one for one in listed if one.status.unresolved), key=by_priority)
    findings = unresolved[:_MOST_RESULTS]
    worst = {finding.rule: finding.severity for finding in reversed(findings)}
    rules = sorted(worst)
    run = {
        "tool": {
            "driver": {
                "name": "checkyourself",
                "fullName": f"checkyourself {__version__}",
                "version": __version__,
                "rules": [_rule(result.rules[id], worst[id]) for id in rules],
            }
        },
        # The part up to the last slash is the category: one for each project of a monorepo.
        "automationDetails": {"id": f"checkyourself/{printable(result.prefix)}"},
        "columnKind": "unicodeCodePoints",
        "invocations": [_invocation(result, len(unresolved) - len(findings))],
        "results": _results(result, findings, rules),
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(rule: Rule, worst: Severity) -> Json:
    """Code scanning rates an alert by its rule, so the rating is that of the worst finding."""
    properties: Json = {"tags": [SURFACES[rule.surface].name], "category": rule.category}
    if rule.category in _SECURITY_CATEGORIES or rule.severity <= Severity.P1:
        properties["tags"].append("security")
        properties["security-severity"] = _SECURITY_SEVERITIES[worst]
    sections = {
        "Risk": rule.risk,
        "Fix": rule.fix,
        "Check the fix": rule.verify,
        "If it is wrong here": f"Put `checkyourself: ignore[{rule.id}] REASON` in a comment on "
        "the line or the one above.",
    }
    return {
        "id": rule.id,
        "name": rule.id.title().replace("-", ""),
        "shortDescription": _message(clipped(rule.title, _LONGEST_DESCRIPTION // 2)),
        "fullDescription": _message(clipped(rule.risk, _LONGEST_DESCRIPTION // 2)),
        "help": {
            "text": "\n\n".join(f"{name}: {text}" for name, text in sections.items()),
            "markdown": "\n\n".join(
                f"**{name}:** {passage(text)}" for name, text in sections.items()
            ),
        },
        "defaultConfiguration": {"level": LEVELS[rule.severity]},
        "properties": properties,
    }


def _results(result: Result, findings: Sequence[Finding], rules: Sequence[str]) -> list[Json]:
    new = {one.id for finding in triage(result).new for one in (finding, *finding.parts)}
    positions = {id: position for position, id in enumerate(rules)}
    seen: Counter[str] = Counter()
    entries = []
    for finding in findings:
        seen[finding.fingerprint] += 1
        identity = f"{finding.fingerprint}:{seen[finding.fingerprint]}"
        # The head holds no line for a finding about the whole repository, or about its history.
        at = finding.location if finding.location and not finding.commit else None
        entry = {
            "ruleId": finding.rule,
            "ruleIndex": positions[finding.rule],
            "level": LEVELS[finding.severity],
            "message": _message(_description(result, finding)),
            "locations": [_location(result, at or Location(result.anchor))],
            # `upload-sarif` adds `primaryLocationLineHash`, and warns if it finds one of ours.
            "partialFingerprints": {"checkyourself/v1": identity},
            "properties": {
                "id": finding.id,
                "severity": finding.severity.value,
                "category": finding.category,
            },
        }
        if isinstance(result, GateResult):
            entry["baselineState"] = "new" if finding.id in new else "unchanged"
        entries.append(entry)
    return entries


def _description(result: Result, finding: Finding) -> str:
    title = finding.title.rstrip(".")
    if finding.commit and finding.location:
        title += f", at {in_repository(result, finding.location)}"
    prose, code = split_fix(finding.fix)
    parts = (f"{title}.", finding.cause, finding.risk, f"Fix: {prose}")
    return "\n\n".join(filter(None, (printable(" ".join(filter(None, parts))), code)))


def _invocation(result: Result, left_out: int) -> Json:
    notifications = [
        {
            "level": "warning",
            "message": _message(printable(f"Not counted as safe: {file.reason}.")),
            "locations": [_location(result, Location.of_line(file.path, file.line or 1))],
        }
        for file in result.skipped[:_MOST_RESULTS]
    ]
    if left_out:
        text = f"The {left_out:,} least severe findings are left out, to fit code scanning's limit."
        notifications.append({"level": "warning", "message": _message(text)})
    invocation: Json = {"executionSuccessful": True}
    return invocation | ({"toolExecutionNotifications": notifications} if notifications else {})


def _location(result: Result, location: Location) -> Json:
    at = in_repository(result, location)
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(at.path, errors="surrogateescape")},
            "region": {
                "startLine": at.line,
                "startColumn": at.column,
                "endLine": at.end_line,
                "endColumn": at.end_column,
            },
        }
    }


def _message(text: str) -> Json:
    return {"text": text.translate(_MESSAGE_ESCAPES)}
