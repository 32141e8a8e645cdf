"""The one reader of findings: a scan, a report, a bare array or another tool's SARIF."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from checkyourself.documents.categories import inferred_category, named_category
from checkyourself.documents.coverage import valid_rows
from checkyourself.documents.identity import Namer
from checkyourself.documents.reading import Node, quoted, span_in, stated_kind
from checkyourself.documents.sarif import sarif_findings
from checkyourself.documents.schemas.shapes import FINDING_ALIASES
from checkyourself.model.coverage import Row, Skipped
from checkyourself.model.document import Document
from checkyourself.model.finding import (
    AFFECTS,
    AppliedWaiver,
    Finding,
    Location,
    Member,
    Severity,
    Status,
)
from checkyourself.model.rubric import SURFACES
from checkyourself.model.score import ScoreMode
from checkyourself.model.wording import first_few

_SEVERITIES = {severity.value: severity for severity in Severity}
_STATUSES = {status.value: status for status in Status}
_MODES = {mode.value: mode for mode in ScoreMode}
_LISTS = ("findings", "remediation_backlog", "backlog")
_NAMED = 5


class Supplied(NamedTuple):
    findings: tuple[Finding, ...] = ()
    # The coverage rows of a scan or a report, and the mode in which it scored them.
    rows: tuple[Row, ...] = ()
    mode: ScoreMode = ScoreMode.FINDING_ONLY
    project: str = ""
    warnings: tuple[str, ...] = ()
    # What a scan could not read, and whether it ran the `--deep` rules.
    skipped: tuple[Skipped, ...] = ()
    deep: bool = False


def read_findings(documents: Sequence[Document]) -> Supplied:
    """The findings of all the documents. None can replace or resolve another's."""
    parts = [findings_in(Node.of(document)) for document in documents]
    findings, clashes = joined(part.findings for part in parts)
    warnings = [warning for part in parts for warning in part.warnings]
    warnings += clash_warnings(clashes)
    with_rows = [part for part in parts if part.rows]
    if len({part.rows for part in with_rows}) > 1:
        warnings.append("The files disagree on the coverage rows, so none of their rows count.")
        with_rows = []
    source = next(iter(with_rows), Supplied())
    project = next(filter(None, (part.project for part in parts)), "")
    skipped = tuple(file for part in parts for file in part.skipped)
    deep = any(part.deep for part in parts)
    return Supplied(findings, source.rows, source.mode, project, tuple(warnings), skipped, deep)


def clash_warnings(ids: Sequence[str]) -> Iterator[str]:
    if ids:
        yield (
            "Two files give one id to different findings, and both count: "
            f"{first_few(ids, _NAMED)}. To change a finding, edit it in its own file."
        )


def findings_in(root: Node) -> Supplied:
    if root.has("detail") and root["detail"].value == "compact":
        root.refuse(
            "is a compact result, which holds only some of the findings. Leave it out, so that "
            'the project is scanned, or ask for the result with `detail: "full"`.'
        )
    if isinstance(root.value, list):
        return _listed(root)
    if not isinstance(root.value, dict) or not any(map(root.has, ("runs", *_LISTS))):
        failed = f" It is an error: {quoted(root['error'].value)}." if root.has("error") else ""
        root.refuse(
            f"holds no findings.{failed} Give a scan, a report, an array of findings or SARIF."
        )
    if not any(map(root.has, _LISTS)):
        note = f"{root.name}: each category was taken from the words of its SARIF rule."
        findings = tuple(sarif_findings(root))
        return Supplied(findings, warnings=(note,) if findings else ())
    # A report may leave `findings` empty and list its defects only in the backlog.
    present = [key for key in _LISTS if root.has(key)]
    key = next((key for key in present if root[key].value != []), present[0])
    supplied = _listed(root[key], backlog=key != "findings")
    supplied = supplied._replace(project=root.first("project", "app_name").if_text().line())
    if stated_kind(root) == "scan":
        skipped = tuple(map(_skipped, root["skipped"].items()))
        supplied = supplied._replace(skipped=skipped, deep=root["deep"].value is True)
    rows = scored_rows(root)
    if not rows.value:
        return supplied
    scored = root["score"] if isinstance(root["score"].value, dict) else root
    mode = scored["score_mode"].choice(_MODES) if scored["score_mode"] else ScoreMode.SCAN_DERIVED
    return supplied._replace(rows=valid_rows(rows), mode=mode)


def scored_rows(root: Node) -> Node:
    """A report that does not say how it was scored may list its coverage in any form."""
    return root["coverage"] if root.has("score_mode") else root["surfaces"]


def _listed(entries: Node, backlog: bool = False) -> Supplied:
    findings: dict[str, Finding] = {}
    guessed, namer = [], Namer()
    read = [(_finding(entry), entry) for entry in entries.items()]
    twins = Counter(_subject(finding) for finding, _ in read if not finding.id)
    # Findings that say the same are numbered worst first, so that reordering swaps no ids.
    read.sort(key=lambda e: (e[0].severity, e[0].status) if twins[_subject(e[0])] > 1 else ())
    for finding, entry in read:
        if backlog and finding.id in SURFACES:
            continue  # It stands for an Unknown row.
        if not finding.category:
            category = inferred_category(entry["category"].line(), finding.title, finding.risk)
            guessed.append(f"{finding.id or quoted(finding.title)} in {category}")
            finding = finding._replace(category=category)
        if not finding.id:
            finding = finding._replace(id=namer.id_for("F", *_subject(finding)))
        if findings.setdefault(finding.id, finding) is not finding:
            entry.refuse(f"repeats the id {quoted(finding.id)}. Give each finding its own.")
    note = (
        f"{entries.name}: with no category from C1 to C10, one was inferred from the title's "
        f"words, which puts {first_few(guessed, _NAMED)}."
    )
    return Supplied(tuple(findings.values()), warnings=(note,) if guessed else ())


def _subject(finding: Finding) -> tuple[str, ...]:
    return finding.rule, finding.title.lower(), finding.path


def _finding(entry: Node) -> Finding:
    """Another tool may mean something else by `parts`."""
    finding = _part(entry)
    listed = entry["parts"].items() if isinstance(entry["parts"].value, list) else ()
    parts = [_part(part) for part in listed if isinstance(part.value, dict) and part.has("rule")]
    root = finding._replace(title=finding.title.partition(AFFECTS)[0], evidence=())
    return finding._replace(parts=tuple(part._replace(root=root) for part in parts))


def _part(entry: Node) -> Finding:
    severity = entry["severity"].choice(_SEVERITIES)
    title = _under(entry, "finding").line()
    if not title:
        entry.refuse("has no title. Add one under 'finding'.")
    surface = entry["surface"].if_text().line().upper()
    surface = surface if surface in SURFACES else ""
    return Finding(
        id=_under(entry, "id").line(),
        rule=entry["rule"].line(),
        severity=severity,
        category=named_category(entry["category"].line()) or named_category(surface),
        surface=surface,
        title=title,
        status=entry["status"].choice(_STATUSES) if entry["status"] else Status.OPEN,
        risk=_under(entry, "plain_english_risk").text(),
        fix=_under(entry, "recommended_fix").passage(),
        verification=entry["verification"].passage(),
        rollback=entry["rollback"].passage(),
        evidence=entry["evidence"].lines(),
        location=_location(entry["location"]),
        fingerprint=entry["fingerprint"].line(),
        place=entry["place"].if_text().line(),
        members=_members(entry["members"], severity),
        cause=entry["cause"].if_text().line(),
        secret=entry["secret"].value is True,
        omits_value=entry["omits_value"].value is True,
        commit=entry["commit"].if_text().line(),
        waiver=_waiver(entry["waiver"]),
    )


def _under(entry: Node, key: str) -> Node:
    return entry.first(key, *FINDING_ALIASES[key])


def _skipped(entry: Node) -> Skipped:
    path, reason = entry["path"].line(), entry["reason"].line()
    return Skipped(path, reason, entry["surfaces"].lines(), entry["line"].integer())


def _members(node: Node, severity: Severity) -> tuple[Member, ...]:
    """Another tool may mean something else by the key."""
    entries = node.items() if isinstance(node.value, list) else ()
    return tuple(
        Member(
            entry["fingerprint"].line(),
            entry["name"].line(),
            entry["severity"].choice(_SEVERITIES) if entry["severity"] else severity,
            _location(entry["location"]),
        )
        for entry in entries
        if entry.has("fingerprint")
    )


def _waiver(node: Node) -> AppliedWaiver | None:
    if not node.has("reason"):
        return None
    return AppliedWaiver(node["source"].if_text().line(), node["reason"].if_text().line())


def _location(node: Node) -> Location | None:
    if isinstance(node.value, str):
        at = re.fullmatch(r"(.+?):([1-9]\d{0,8})(?:[-:]\d{1,9}){0,3}", text := node.line())
        return Location.of_line(at[1], int(at[2])) if at else Location(text) if text else None
    if not (path := node.first("path", "file").line()):
        return None
    return span_in(path, node, ("line", "column", "end_line", "end_column"))


def joined(parts: Iterable[Sequence[Finding]]) -> tuple[tuple[Finding, ...], list[str]]:
    """An exact copy counts once. Any other finding whose id is taken gets the file's number."""
    joined: dict[str, Finding] = {}
    clashes = []
    for number, findings in enumerate(parts, 1):
        for finding in findings:
            while joined.setdefault(finding.id, finding) != finding:
                clashes.append(finding.id)
                finding = finding._replace(id=f"{finding.id}~{number}")
    return tuple(joined.values()), clashes
