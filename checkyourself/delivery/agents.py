"""The settings that coding agents and MCP clients read from a repository."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from checkyourself.languages.files import is_shipped
from checkyourself.project.data import json_of, strings, table, toml_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex

_NAMES = (
    *("settings.json", "settings.local.json", "config.toml", "cli.json", "opencode.json"),
    *("opencode.jsonc", "mcp.json", ".mcp.json", "mcp-config.json", "mcp_config.json"),
    *("mcp_settings.json", "cline_mcp_settings.json", "claude_desktop_config.json"),
)
_AGENT_FILE = Regex(
    r"(?:^|/)(?:\.(?:claude|gemini|qwen|vscode)/settings[.\w]*|\.codex/config\.toml"
    r"|\.cursor/cli\.json|opencode\.jsonc?|[\w.]*(?:mcp|desktop)[\w-]*\.json)$"
)
_ANY_COMMAND = Regex(r"\*|(?:Bash|Shell|PowerShell|run_shell_command)(?:\((?::?\*+|\*:\*)\))?")
_WHOLE_DISK = Regex(r"/|~/?|\$\{?(?:HOME|userHome|env:HOME)\}?/?|[A-Za-z]:[\\/]*")
_EDITOR_SWITCHES = ("chat.tools.autoApprove", "chat.tools.global.autoApprove")
_RUNS_ANYTHING = "run any command without asking"


class Allowance(NamedTuple):
    # The key that grants it, and the text to look for in the file.
    setting: str
    written: str
    # Completes "lets an agent ...".
    effect: str


@fact
def agent_files(project: Project) -> tuple[str, ...]:
    return tuple(
        p for p in project.named(*_NAMES) if _AGENT_FILE.search(p) and is_shipped(project, p)
    )


@fact
def allowances(project: Project, path: str) -> tuple[Allowance, ...] | None:
    """What the file allows without limit. None if it cannot be parsed."""
    data = toml_of(project, path) if path.endswith(".toml") else json_of(project, path)
    if data is None:
        unrelated = ".vscode/settings" in path and b"autoApprove" not in project.text(path)
        return () if unrelated or not project.text(path).strip() else None
    sandboxed = table(data, "sandbox").get("enabled") is True
    return (*(() if sandboxed else _commands(data)), *_servers(data))


def _commands(data: dict[str, Any]) -> Iterator[Allowance]:
    permissions = table(data, "permissions")
    if "bypassPermissions" in (permissions.get("defaultMode"), data.get("defaultMode")):
        yield Allowance("defaultMode", "bypassPermissions", "use every tool without asking")
    lists = {"permissions.allow": permissions.get("allow")}
    lists["tools.allowed"] = table(data, "tools").get("allowed")
    for setting, entries in lists.items():
        for entry in filter(_ANY_COMMAND.fullmatch, strings(entries)):
            yield Allowance(setting, f'"{entry}"', _RUNS_ANYTHING)
    if data.get("sandbox_mode") == "danger-full-access" and data.get("approval_policy") == "never":
        yield Allowance("sandbox_mode", "danger-full-access", _RUNS_ANYTHING)
    for switch in _EDITOR_SWITCHES:
        if data.get(switch) is True:
            yield Allowance(switch, switch, "use every tool without asking")
    granted = data.get("permission")
    shell = table(granted).get("bash", table(granted).get("*"))
    if granted == "allow" or shell in ("allow", {"*": "allow"}):
        yield Allowance("permission", '"permission"', _RUNS_ANYTHING)


def _servers(data: dict[str, Any]) -> Iterator[Allowance]:
    for name, entry in (table(data, "mcpServers") | table(data, "servers")).items():
        server = table(entry)
        if server.get("disabled") is True:
            continue
        for key in ("autoApprove", "alwaysAllow", "trust"):
            if server.get(key) is True or "*" in strings(server.get(key)):
                effect = f"use every tool of the MCP server `{name}` without asking"
                yield Allowance(key, f'"{name}"', effect)
        arguments = strings(server.get("args"))
        if any("server-filesystem" in argument for argument in arguments) and any(
            map(_WHOLE_DISK.fullmatch, arguments)
        ):
            yield Allowance("args", f'"{name}"', "read and write files far outside the project")
