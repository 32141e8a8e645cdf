"""Another tool's SARIF 2.1 results as findings."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import unquote

from checkyourself.documents.categories import inferred_category, named_category
from checkyourself.documents.identity import Namer, digest
from checkyourself.documents.reading import Node, clean, quoted, span_in
from checkyourself.model.finding import Finding, Location, Severity, Status

_LEVELS = {"error": Severity.P1, "warning": Severity.P2, "note": Severity.P3, "none": Severity.P3}
# The lowest `security-severity` of each band, as GitHub code scanning reads it.
_BANDS = ((9.0, Severity.P0), (7.0, Severity.P1), (4.0, Severity.P2))
_NO_DEFECT = ("pass", "notapplicable", "informational")
# Such a rule's messages may quote a password that no pattern could recognise.
_ABOUT_SECRETS = r"secret|passw|credential|api.?key|cwe.(798|259)"
# Tools whose every rule is about one thing.
_TOOL_CATEGORIES = {
    **dict.fromkeys(("zizmor", "actionlint", "hadolint", "checkov", "osv-scanner"), "C6"),
    **dict.fromkeys(("gitleaks", "betterleaks", "trufflehog", "kingfisher"), "C3"),
}
_TITLE_LENGTH = 160
_TEXT_LENGTH = 600


class _Rule(NamedTuple):
    id: str
    title: str
    risk: str
    fix: str
    category: str
    secret: bool
    descriptor: Node


def sarif_findings(log: Node) -> Iterator[Finding]:
    if (version := log["version"].line()) and not version.startswith("2."):
        log["version"].refuse(f"is {quoted(version)}. Have the tool write SARIF 2.1.0.")
    if not log["runs"].value:
        log["runs"].refuse("is empty, so no tool ran. Run it again.")
    namer = Namer()
    for node in log["runs"].items():
        run = _Run(node)
        for result in node["results"].items():
            if result["kind"].line().lower() not in _NO_DEFECT:
                yield run.finding(result, namer)


class _Run:
    def __init__(self, run: Node) -> None:
        failed = any(
            call["executionSuccessful"].value is False for call in run["invocations"].items()
        )
        if failed or not run.has("results"):
            run.refuse("did not finish, so its results are incomplete. Run the tool again.")
        driver = run["tool"]["driver"]
        self._tool = (driver["name"].line() or "sarif").split()[0].lower()
        self._listed = list(driver["rules"].items())
        packs = (
            rule for pack in run["tool"]["extensions"].items() for rule in pack["rules"].items()
        )
        self._descriptors = {rule["id"].line(): rule for rule in (*packs, *self._listed)}
        self._artifacts = list(run["artifacts"].items())
        self._rules: dict[str, _Rule] = {}

    def finding(self, result: Node, namer: Namer) -> Finding:
        rule = self._rule(result)
        physical = next(result["locations"].items(), result["location"])["physicalLocation"]
        location = self._location(physical)
        path = location.path if location else ""
        message = "" if rule.secret else _message(result["message"], rule.descriptor)
        # Messages often hold line numbers, which must not tell findings apart.
        fingerprint = digest(rule.id, re.sub(r"\d+", "", message))[:24]
        snippet = "".join(physical["region"]["snippet"]["text"].raw().split())
        finding = Finding(
            id=namer.id_for(rule.id, fingerprint, path),
            rule=rule.id,
            severity=_severity(result, rule.descriptor),
            category=rule.category,
            title=rule.title or _shortened(message, _TITLE_LENGTH) or rule.id,
            status=_status(result),
            risk=rule.risk,
            fix=rule.fix,
            verification=f"Run {self._tool} again, and see that it no longer reports this.",
            evidence=tuple(filter(None, [f"{location or ''} {message}".strip()])),
            location=location,
            fingerprint=fingerprint,
            place=path,
            secret=rule.secret,
            # The flagged code tells like findings apart. It may be a secret, so it is not kept.
            memory_key=hash(snippet),
        )
        return _as_scanned(finding, result) if self._tool == "checkyourself" else finding

    def _rule(self, result: Node) -> _Rule:
        name = result["ruleId"].line() or result["rule"]["id"].line()
        index = result["ruleIndex"].integer(result["rule"]["index"].integer(-1))
        if not name and 0 <= index < len(self._listed):
            name = self._listed[index]["id"].line()
        if name not in self._rules:
            descriptor = self._descriptors.get(name, Node(None, result.name))
            self._rules[name] = _described(self._tool, name or "result", descriptor)
        return self._rules[name]

    def _location(self, physical: Node) -> Location | None:
        artifact = physical["artifactLocation"]
        index = artifact["index"].integer(-1)
        if not artifact["uri"] and 0 <= index < len(self._artifacts):
            artifact = self._artifacts[index]["location"]
        path = re.sub(r"^file:(//)?(/(?=\w:))?", "", unquote(artifact["uri"].raw()))
        path = normalize("NFC", path)  # On macOS a tool may write an accent as two characters.
        path = path.replace("\\", "/").removeprefix(os.getcwd().replace("\\", "/") + "/")
        if not (path := " ".join(clean(path.removeprefix("./")).split())):
            return None
        keys = ("startLine", "startColumn", "endLine", "endColumn")
        return span_in(path, physical["region"], keys)


def _as_scanned(finding: Finding, result: Node) -> Finding:
    """Our own log names a finding as a scan does, and its rule's advice is known."""
    fingerprint = result["partialFingerprints"]["checkyourself/v1"].line().partition(":")[0]
    return finding._replace(
        id=result["properties"]["id"].line() or finding.id,
        fingerprint=fingerprint or finding.fingerprint,
        place="",
        fix="",
        verification="",
    )


def _described(tool: str, name: str, descriptor: Node) -> _Rule:
    # Another tool's rule must not be taken for one of ours that has the same name.
    id = name if tool == "checkyourself" or name.startswith(f"{tool}/") else f"{tool}/{name}"
    summary = descriptor["shortDescription"]["text"].line()
    tags = descriptor["properties"]["tags"].lines()
    words = " ".join((name, descriptor["name"].line(), *tags))
    secret = _TOOL_CATEGORIES.get(tool) == "C3" or bool(
        re.search(_ABOUT_SECRETS, f"{words} {summary}".lower())
    )
    # Some tools fill the summary with the rule's id or a template, and the message says more.
    title = (
        ""
        if name in summary or re.search(r"\{\w*\}", summary)
        else _shortened(summary, _TITLE_LENGTH)
    )
    risk = _passage(descriptor["fullDescription"])
    advice = _passage(descriptor["help"])
    link = descriptor["helpUri"].line()
    advice = "" if advice in (risk, summary) else advice.rstrip(".")
    fix = (advice, link and f"See {link}")
    label = descriptor["name"].line() or ("" if name in summary else summary) or name
    fallback = re.sub(r"\{\w*\}", "…", f"{label}, reported by {tool}") if secret else ""
    category = named_category(descriptor["properties"]["category"].line())
    return _Rule(
        id=id,
        title=title or fallback,
        risk=risk,
        fix=". ".join(filter(None, fix)),
        category=category or _TOOL_CATEGORIES.get(tool) or inferred_category(words, summary, risk),
        secret=secret,
        descriptor=descriptor,
    )


def _passage(description: Node) -> str:
    """The start of a description, less the headings and examples of one that is a whole page."""
    text = re.sub(r"(?m)^#+ .*", "", description["text"].text().partition("```")[0])
    return _shortened(" ".join(text.split()), _TEXT_LENGTH)


def _message(message: Node, descriptor: Node) -> str:
    text = message["text"].raw()
    if not text and message["id"]:
        text = descriptor["messageStrings"][message["id"].raw()]["text"].raw()
        text = text[: 10 * _TEXT_LENGTH]  # Every result may name the same one.
    # Each argument goes in once, so a short template cannot grow without limit.
    arguments = {str(n): item.raw() for n, item in enumerate(message["arguments"].items())}
    filled = re.sub(r"\{(\d+)\}", lambda hole: arguments.pop(hole[1], hole[0]), text)
    return _shortened(" ".join(clean(normalize("NFC", filled)).split()), _TEXT_LENGTH)


def _severity(result: Node, descriptor: Node) -> Severity:
    if (stated := result["properties"]["severity"].value) in list(Severity):
        return Severity(stated)
    rating = result["properties"]["security-severity"]
    rating = rating or descriptor["properties"]["security-severity"]
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", rating.line()) and (number := float(rating.line())):
        return next((severity for lowest, severity in _BANDS if number >= lowest), Severity.P3)
    level = result["level"] or descriptor["defaultConfiguration"]["level"]
    return level.choice(_LEVELS) if level else _LEVELS["warning"]


def _status(result: Node) -> Status:
    if result["baselineState"].line().lower() == "absent":
        return Status.FIXED
    reviews = {entry["status"].line().lower() for entry in result["suppressions"].items()}
    return Status.SUPPRESSED if reviews and reviews <= {"", "accepted"} else Status.OPEN


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length].rsplit(' ', 1)[0]}…"
