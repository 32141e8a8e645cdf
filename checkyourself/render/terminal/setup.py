"""What `init` and `waive` did, for a person."""

from checkyourself.model.config import WAIVER_LABEL
from checkyourself.model.setup import Setup, Waiving
from checkyourself.model.wording import counted
from checkyourself.render.terminal.diff import write_row
from checkyourself.render.terminal.page import Page
from checkyourself.render.terminal.score import finished


def setup_text(setup: Setup, page: Page) -> str:
    for file in setup.files:
        action = f"{file.action.capitalize():<9}"
        page.line(
            (action, "dim" if file.action == "left" else "green"),
            file.path,
            (f"  {file.detail}", "dim"),
        )
    page.heading("Next")
    for number, step in enumerate(setup.next_steps, 1):
        page.prose(step, label=f"{number}. ", label_tone="")
    return finished(page, ())


def waiver_text(result: Waiving, page: Page) -> str:
    entry = result.entry
    until = f" until {entry.expires}" if entry.expires else ""
    what = f"{counted(len(result.covered), 'finding')} as {entry.status}{until}, in {result.path}"
    page.prose(what, label="Waived " if result.written else "Already waived: ", label_tone="green")
    for finding in result.covered:
        write_row(page, finding)
    if any(finding.secret for finding in result.covered):
        page.gap()
        page.prose("A waiver revokes nothing. If the secret is real, revoke it.", tone="yellow")
    if result.written:
        page.gap()
        page.prose(f"Commit that file. A pull request needs the label {WAIVER_LABEL}.", tone="dim")
    return page.text()
