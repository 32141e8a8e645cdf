"""What `fix` offers or wrote, and what it leaves, for a person."""

from checkyourself.model.finding import Finding
from checkyourself.model.fix import BY_HAND, Fixes
from checkyourself.model.wording import counted
from checkyourself.render.terminal.page import SEVERITY_TONES, Page

_SHOWN = 10


def fixes_text(result: Fixes, page: Page, *, written: bool, verbose: bool) -> str:
    if result.fixes:
        page.heading("Fixed" if written else "The patch fixes")
    for fix in result.fixes:
        for finding in fix.findings:
            _title(page, finding)
        page.prose(f"{fix.summary} {fix.caveat}", indent=5, tone="dim")
    if result.advice:
        page.heading("Left for you")
    reasoned = [one for one in result.advice if one.reason != BY_HAND]
    shown = result.advice if verbose else reasoned[:_SHOWN]
    for finding, reason in shown:
        _title(page, finding)
        page.prose(reason, indent=5, tone="dim")
    if hidden := len(result.advice) - len(shown):
        more = (
            f"{hidden:,} more" if shown else f"{counted(hidden, 'finding')} with no automatic fix"
        )
        page.line((f"  {more}, which -v lists", "dim"))
    page.gap()
    for file in result.files if written else ():
        page.line(("Created  " if file.before is None else "Edited   ", "green"), file.path)
    page.prose(_closing(result, written))
    return page.text()


def _title(page: Page, finding: Finding) -> None:
    tone = SEVERITY_TONES[finding.severity]
    page.prose(finding.title, indent=2, label=f"{finding.severity} ", label_tone=tone)


def _closing(result: Fixes, written: bool) -> str:
    cleared = counted(sum(len(fix.findings) for fix in result.fixes), "finding")
    left = " `checkyourself scan` has the advice for what is left." * bool(result.advice)
    if not result.fixes:
        return (
            f"Nothing was changed, since no fix passed its check.{left}"
            if left
            else "Nothing to fix."
        )
    if not written:
        return f"Nothing was changed. To fix {cleared}, run it again with --write.{left}"
    has_sql = any(file.path.endswith(".sql") for file in result.files)
    run = " The database stays open until you run the new SQL on it." * has_sql
    return f"Fixed {cleared} in the files. Read the changes, and try the app.{run}{left}"
