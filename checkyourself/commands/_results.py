"""What `scan` and `gate` share: their evidence arguments and their formats."""

from typing import TYPE_CHECKING

from checkyourself.interface.arguments import document, flag, formats, location
from checkyourself.interface.call import Call

if TYPE_CHECKING:
    from checkyourself.engine.advisories import Source
    from checkyourself.model.coverage import Row
    from checkyourself.model.results import GateResult, ScanResult

DEEP = flag("--deep", "Add the supply-chain hygiene rules.")
ADVISORIES = location(
    "--advisories", "Also check dependencies against this OSV export, a zip or a folder."
)
RECEIPTS = (
    document(
        "--junit",
        "A JUnit XML report. Passing tests and no failures settle S11.",
        repeatable=True,
        glob=True,
    ),
    document("--ci-run", "GitHub's JSON for a workflow run. A success settles S12."),
)
FORMATS = formats("text", "json", "sarif", "markdown", "github")


def receipts(call: Call) -> "tuple[Row, ...]":
    junit, ci_run = call.documents("junit"), call.document("ci_run")
    if not junit and not ci_run:
        return ()
    from checkyourself.documents.receipts import receipt_rows

    return receipt_rows(junit, ci_run)


def advisories(call: Call, is_hook: bool = False) -> "Source":
    from checkyourself.engine.advisories import Source

    return Source(call.project("path"), export_of(call), may_be_absent=is_hook)


def export_of(call: Call) -> str | None:
    if given := call.text("advisories"):
        call.reachable(given)
    return given


def rendered(result: "ScanResult | GateResult", call: Call) -> str:
    """The result in any format but JSON."""
    from checkyourself.model.results import ScanResult

    if call.format == "sarif":
        from checkyourself.model.document import json_text
        from checkyourself.render.sarif import sarif_log

        return json_text(sarif_log(result))
    if call.format == "markdown":
        from checkyourself.render.markdown import summary

        return summary(result)
    if call.format == "github":
        from checkyourself.render.annotations import annotations

        return annotations(result)
    from checkyourself.render.terminal.gate import gate_text
    from checkyourself.render.terminal.page import Page
    from checkyourself.render.terminal.scan import scan_text

    page = Page(call.width, call.color)
    if isinstance(result, ScanResult):
        return scan_text(result, page, verbose=call.verbose, quiet=call.quiet)
    return gate_text(result, page, verbose=call.verbose, quiet=call.quiet)
