"""Committed settings that take the brakes off a coding agent."""

from collections.abc import Iterator

from checkyourself.delivery.agents import agent_files, allowances
from checkyourself.model.finding import Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.locations import locate
from checkyourself.rules.checks import Outcome, file_check
from checkyourself.rules.delivery.skipped import whole_file

AGENT_PERMISSIONS_OPEN = Rule(
    id="agent-permissions-open",
    title="Committed settings let an agent do anything",
    severity=Severity.P2,
    surface="S19",
    risk="Text hidden in an issue, a web page or a dependency can steer an agent. With this "
    "setting it acts unasked, on the machine of everyone who opens the project.",
    fix="Remove the setting, and allow only the commands and folders that the work needs.",
    verify="Ask the agent to run a command that is not on the list. It asks you first.",
    fires_on="Settings for Claude Code, Codex, Cursor, Gemini, opencode or VS Code that skip every "
    "prompt or allow any shell command; an MCP server whose tools are all approved in advance; a "
    "file server rooted at the disk or the home folder.",
    quiet_on="Lists of named commands or tools; deny lists; a shell inside the agent's sandbox; "
    "disabled servers.",
    concept="Prompt injection and least privilege",
)


@file_check(AGENT_PERMISSIONS_OPEN, select=agent_files)
def open_agent_settings(project: Project, path: str) -> Iterator[Outcome]:
    found, text = allowances(project, path), project.text(path)
    if found is None:
        yield whole_file(path, "it has a syntax error", 0, "S19")
    for setting, written, effect in found or ():
        start = max(text.find(written.encode(errors="replace")), 0)
        yield AGENT_PERMISSIONS_OPEN.finding(
            locate(path, text, start, start + len(written)),
            setting,
            title=f"`{setting}` lets an agent {effect}",
        )
