"""Findings on a page: in full, or one line to a group."""

from collections.abc import Iterable, Mapping, Sequence

from checkyourself.model.advisory import AdvisoryData
from checkyourself.model.coverage import Skipped
from checkyourself.model.finding import Finding
from checkyourself.model.rule import Rule
from checkyourself.model.wording import clipped, counted, first_few, printable
from checkyourself.render.release import advisory_sentence
from checkyourself.render.terminal.page import SEVERITY_TONES, Page

Group = Sequence[Finding]

_INDENT = 4
_SHOWN = 3
_SHORTEST_PLACE = 24


def by_rule(findings: Iterable[Finding]) -> list[Group]:
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.severity, finding.rule), []).append(finding)
    return list(groups.values())


def by_cause(findings: Iterable[Finding]) -> list[Group]:
    groups: dict[tuple[str, ...], list[Finding]] = {}
    for f in findings:
        groups.setdefault((f.severity, f.rule, f.cause or f.id), []).append(f)
    return list(groups.values())


def counts_in_words(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {severity}" for severity, count in counts.items() if count)


def write_group(
    page: Page, group: Group, *, verbose: bool = False, brief: bool = False, most: int = _SHOWN
) -> None:
    """The first finding with its place, risk and fix, and where the others are."""
    first, *rest = group
    page.prose(first.title, label=f"{first.severity}  ", label_tone=SEVERITY_TONES[first.severity])
    name = first.id if verbose else first.rule
    where = f"{first.location}  " if first.location else ""
    others = f", and {counted(len(rest), 'more place')}" if brief and rest else ""
    page.line(" " * _INDENT, (where, "cyan"), (name + others, "dim"))
    if not brief:
        _write_frame(page, first)
        for step in first.evidence if verbose else ():
            page.prose(step, indent=_INDENT + 2, tone="dim")
        if first.cause:
            page.prose(first.cause, indent=_INDENT, label="Why:  ")
        page.prose(first.risk, indent=_INDENT, label="Risk: ")
    page.prose(first.fix, indent=_INDENT, label="Fix:  ")
    if rest and not brief:
        page.prose(_places(rest, len(rest) if verbose else most), indent=_INDENT, label="Also: ")


def further_places(finding: Finding) -> list[str]:
    """Where its members are, if nothing else in it says so."""
    told = {str(finding.location), *(step.split(" ")[0] for step in finding.evidence)}
    places = (str(member.location) for member in finding.members if member.location)
    return [] if finding.parts else [at for at in dict.fromkeys(places) if at not in told]


def write_rows(page: Page, groups: Sequence[Group], rules: Mapping[str, Rule], most: int) -> None:
    """One line for each group."""
    for group in groups[:most]:
        first = group[0]
        title = rules[first.rule].title if len(group) > 1 else first.title
        title = clipped(title, page.width - _INDENT - _SHORTEST_PLACE)
        where = f"{len(group):,} places" if len(group) > 1 else str(first.location or "")
        room = page.width - _INDENT - len(title) - 2
        where = where if len(where) <= room else f"…{where[1 - room :]}"
        severity = f"{first.severity}  ", SEVERITY_TONES[first.severity]
        page.line(severity, f"{title}  ", (where, "dim"))
    if left := sum(map(len, groups[most:])):
        page.line(("    ", ""), (f"and {counted(left, 'more finding')}", "dim"))


def write_skipped(page: Page, skipped: Sequence[Skipped], verbose: bool) -> None:
    if not skipped:
        return
    page.heading(f"Not counted as safe: {counted(len({file.path for file in skipped}), 'file')}")
    for file in skipped if verbose else sorted(skipped, key=lambda file: bool(file.surfaces))[:1]:
        page.prose(f"{file.where} was {file.reason}", indent=_INDENT)


def write_advisories(page: Page, data: Sequence[AdvisoryData]) -> None:
    if data:
        page.prose(printable(advisory_sentence(data)), tone="dim")


def write_notes(page: Page, notes: Sequence[str], verbose: bool) -> None:
    page.gap()
    for note in notes if verbose else notes[:_SHOWN]:
        page.prose(note, label="Note: ")
    if not verbose and len(notes) > _SHOWN:
        page.prose(f"and {counted(len(notes) - _SHOWN, 'more note')}", indent=6, tone="dim")


def _places(findings: Sequence[Finding], most: int) -> str:
    """A route's name where it has one, as that says more than its file."""
    places = [f.place if "/" in f.place else str(f.location or f.title) for f in findings]
    return first_few(list(dict.fromkeys(places)), most)


def _write_frame(page: Page, finding: Finding) -> None:
    if finding.excerpt.strip() and finding.location:
        gutter = f"{' ' * _INDENT}{finding.location.line} | "
        code, room = finding.excerpt.strip(), page.width - len(gutter)
        page.line((gutter, "dim"), clipped(code, room))
