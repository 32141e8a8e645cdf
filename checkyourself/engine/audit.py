"""An audit from a scan or from supplied documents, checked against the project if it is at hand."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from checkyourself.assess.causes import apart
from checkyourself.assess.diff import diff_of, pair
from checkyourself.assess.evidence import check_coverage, examined_surfaces, merged, verified
from checkyourself.assess.inheritance import inherit, keeping_waiver
from checkyourself.assess.progress import progress
from checkyourself.assess.score import score
from checkyourself.documents.coverage import lenient_rows, read_coverage, row_list
from checkyourself.documents.findings import Supplied, clash_warnings, joined, read_findings
from checkyourself.documents.reading import Node
from checkyourself.model.audit import Audit, CoverageCheck, Scanning
from checkyourself.model.coverage import Row
from checkyourself.model.document import Document
from checkyourself.model.finding import Finding, Severity, by_priority
from checkyourself.model.results import Diff, Pair, ScanResult
from checkyourself.model.score import ScoreMode
from checkyourself.model.wording import counted, first_few

if TYPE_CHECKING:
    from checkyourself.engine.inspection import Inspection

_NAMED = 3


def audit(
    findings: Sequence[Document],
    coverage: Document | None = None,
    project: Scanning | None = None,
    receipts: Sequence[Row] = (),
    review: Sequence[Document] = (),
) -> Audit:
    """With no `findings`, they are the project's scan. `review` counts beside either."""
    supplied = read_findings([*findings, *review])
    claims = read_coverage(coverage) if coverage else ()
    seen = _inspection(project, only_checks=bool(findings))
    if seen and not findings:
        accepted, objections = verified(claims, seen.examined, seen.files)
        supplied = _beside(seen.scan, supplied)
        accepted = list(merged(supplied.rows, accepted, (), ()))
    elif seen:
        rows = merged(supplied.rows, claims, (), ())
        accepted, objections = verified(rows, seen.examined, seen.files)
        everything, corrections = _with_open_findings(supplied.findings, seen.scan.findings)
        warned = (*supplied.warnings, *_left_out(corrections))
        supplied = supplied._replace(findings=everything, warnings=warned)
    else:
        rows = merged(supplied.rows, claims, (), ())
        accepted, objections = verified(rows, _examined_in(supplied), None)
    rows = merged(accepted, (), receipts, apart(supplied.findings))
    mode = ScoreMode.COVERAGE_BACKED if coverage else supplied.mode
    result = score(supplied.findings, rows, mode)
    warnings = (*supplied.warnings, *(each.message for each in objections), *result.warnings)
    ahead = progress(supplied.findings, rows, mode)
    audited = Audit(
        project=supplied.project or (seen.scan.project if seen else ""),
        findings=tuple(sorted(supplied.findings, key=by_priority)),
        rows=rows if coverage or supplied.rows or receipts else (),
        score=result._replace(warnings=tuple(dict.fromkeys(warnings))),
        progress=ahead._replace(movement=seen.movement if seen else None),
        access=seen.access if seen else None,
    )
    return seen.clean(audited) if seen else audited


def _beside(scan: ScanResult, review: Supplied) -> Supplied:
    """As if the scan had been saved and given first. Its rows stand, whatever a review holds."""
    findings, clashes = joined([scan.findings, review.findings])
    warnings = (*scan.notes, *review.warnings, *clash_warnings(clashes))
    return Supplied(findings, scan.surfaces, scan.score.mode, scan.project, warnings)


def compared(
    old: Sequence[Document], new: Sequence[Document] | Scanning, fail_on: Severity | None
) -> tuple[Diff, list[str]]:
    """The gate's comparison on supplied findings, or a folder's, and the warnings about them."""
    before = read_findings(old)
    after = _scanned(new, before.deep) if isinstance(new, Scanning) else read_findings(new)
    # Only a finding that moved keeps its waiver. One that lost it where it stands is reopened.
    stayed = {finding.id for finding in apart(after.findings)}
    earlier = (f._replace(waiver=None) if f.id in stayed else f for f in apart(before.findings))
    pairing = inherit(pair(earlier, apart(after.findings)), (), after.skipped)
    pairing = pairing._replace(pairs=list(map(keeping_waiver, pairing.pairs)))
    warnings = list(dict.fromkeys((*before.warnings, *after.warnings)))
    if unread := [file.path for file in after.skipped if not file.surfaces]:
        warnings.append(f"The new scan could not read {first_few(unread, _NAMED)}.")
    if unsure := [str(new.location) for _, new in pairing.pairs if new.omits_value]:
        warnings.append(
            f"Saved scans cannot tell whether the password at {first_few(unsure, _NAMED)} was "
            "swapped for another. `checkyourself gate` can."
        )
    warnings += _doubtful_pairs(pairing.pairs, fail_on)
    if before.deep and not after.deep:
        warnings.append("Only the old scan ran with --deep, so its extra findings look resolved.")
    return diff_of(pairing, fail_on), warnings


def _scanned(wanted: Scanning, deep: bool) -> Supplied:
    """As a saved scan would hold it, so that it pairs with one."""
    from checkyourself.engine.advisories import Source
    from checkyourself.engine.scan import scan  # It loads every rule.

    result = scan(wanted.folder, deep=deep, advisories=Source(wanted.folder, wanted.advisories))
    return Supplied(tuple(map(_as_saved, result.findings)), skipped=result.skipped, deep=deep)


def _as_saved(finding: Finding) -> Finding:
    return finding._replace(memory_key=0, excerpt="", parts=tuple(map(_as_saved, finding.parts)))


def _doubtful_pairs(pairs: Sequence[Pair], fail_on: Severity | None) -> Iterator[str]:
    """Names the findings that count as old, but would block if they were new."""
    grave = [both for both in pairs if fail_on and both.new.severity <= fail_on]
    if edited := [
        new.id
        for old, new in grave
        if new.status.unresolved
        and (old.fingerprint, old.memory_key) != (new.fingerprint, new.memory_key)
    ]:
        yield (
            "This cannot tell whether an old finding was edited, or fixed and followed by a new "
            f"one of its rule in the same place: {first_few(edited, _NAMED)}."
        )


def checked_coverage(
    coverage: Document, findings: Sequence[Document], project: Scanning | None
) -> CoverageCheck:
    rows, problems = lenient_rows(row_list(Node.of(coverage)))
    examined = _examined_in(read_findings(findings))
    seen = _inspection(project, only_checks=True)
    accepted, objections = (
        verified(rows, seen.examined, seen.files) if seen else verified(rows, examined, None)
    )
    check = check_coverage(accepted, [*problems, *objections])
    return seen.clean(check) if seen else check


def _inspection(project: Scanning | None, only_checks: bool) -> "Inspection | None":
    if project is None:
        return None
    from checkyourself.engine.inspection import inspect  # It loads every rule.

    return inspect(project, only_checks=only_checks)


def _examined_in(supplied: Supplied) -> dict[str, str]:
    """In a coverage-backed scan, the rows may be a reviewer's and not the scan's own."""
    own = supplied.rows if supplied.mode is ScoreMode.SCAN_DERIVED else ()
    return examined_surfaces(own, apart(supplied.findings))


def _with_open_findings(
    supplied: Sequence[Finding], scanned: Sequence[Finding]
) -> tuple[tuple[Finding, ...], list[Finding]]:
    """What counts, and which of the scan's open findings were left out of it or understated."""
    pairing = pair(supplied, (f._replace(memory_key=0) for f in scanned))
    understated = {old.id: new for old, new in pairing.pairs if _understates(old, new)}
    added = [finding for finding in pairing.added if finding.status.unresolved]
    merged_in = (*(understated.get(finding.id, finding) for finding in supplied), *added)
    return merged_in, sorted((*understated.values(), *added), key=by_priority)


def _understates(supplied: Finding, scanned: Finding) -> bool:
    milder = supplied.severity > scanned.severity or supplied.category != scanned.category
    return scanned.status.unresolved and (milder or not supplied.status.unresolved)


def _left_out(findings: Sequence[Finding]) -> Iterator[str]:
    if findings:
        yield (
            f"A scan of the project has {counted(len(findings), 'open finding')} that --findings "
            "leaves out, resolves or understates. They count: "
            f"{first_few([finding.id for finding in findings], _NAMED)}."
        )
