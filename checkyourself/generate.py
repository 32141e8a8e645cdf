"""Writes every file that is derived from the code: `python -m checkyourself.generate`."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import yaml

from checkyourself import __version__
from checkyourself.documents.kinds import KINDS
from checkyourself.documents.schemas import schema_files
from checkyourself.interface import reference, tool
from checkyourself.interface.completions import bash, fish, zsh
from checkyourself.interface.declaration import Command
from checkyourself.interface.mcp_tools import tools_of
from checkyourself.interface.registry import all_commands
from checkyourself.model.document import json_text
from checkyourself.model.errors import UserError
from checkyourself.render.rule_docs import family_page, index_page
from checkyourself.rules.catalogue import families

RUN = "python -m checkyourself.generate"
_NOTICE = f"<!-- Written by `{RUN}`. Change the code, not this page. -->\n\n"
_RULE_DOCS = "docs/rules"


def derived_files(root: Path) -> dict[str, str | None]:
    """What each derived file should hold. None is a page whose source is gone."""
    commands = all_commands()
    left_over = {f"{_RULE_DOCS}/{page.name}": None for page in (root / _RULE_DOCS).glob("*.md")}
    parts = (
        ("README.md", "commands", reference.command_table(commands, "docs/cli.md")),
        ("docs/mcp.md", "tools", reference.tool_table(commands)),
        ("action.yml", "inputs", reference.action_inputs(commands)),
    )
    return {
        **left_over,
        **_rule_pages(),
        **schema_files(),
        **{path: _with_part(root / path, marker, part) for path, marker, part in parts},
        "docs/cli.md": _NOTICE + reference.cli_page(commands),
        "completions/checkyourself.bash": bash.script(commands),
        "completions/_checkyourself": zsh.script(commands),
        "completions/checkyourself.fish": fish.script(commands),
        "manifest.json": _manifest(root, commands),
    }


def _rule_pages() -> dict[str, str]:
    pages = {f.name: family_page(f.name, f.title, f.introduction, f.rules) for f in families()}
    pages["README"] = index_page((f.name, f.title, f.rules) for f in families())
    return {f"{_RULE_DOCS}/{name}.md": _NOTICE + page for name, page in pages.items()}


def _with_part(path: Path, marker: str, part: str) -> str:
    """A hand-written file's text, with the lines between its two markers replaced."""
    if path.suffix == ".md":
        start, end = f"<!-- {marker} -->", f"<!-- /{marker} -->"
    else:
        start, end = f"# {marker} (generated)", f"# /{marker}"
    between = rf"(?ms)^{re.escape(start)}$.*?^{re.escape(end)}$"
    text, count = re.subn(between, lambda _: f"{start}\n{part}\n{end}", path.read_text("utf-8"))
    if count != 1:
        raise UserError(f"{path.name} must have the line '{start}', then the line '{end}', once.")
    return text


def _manifest(root: Path, commands: Sequence[Command]) -> str:
    hooks = yaml.safe_load((root / ".pre-commit-hooks.yaml").read_bytes())
    manifest = {
        "name": tool.NAME,
        "version": __version__,
        "description": tool.DESCRIPTION,
        "entrypoints": {
            "cli": tool.NAME,
            "module": f"python -m {tool.NAME}",
            "capabilities": f"{tool.NAME} describe --format json",
            "cordon": f"{tool.NAME} --describe",
            "mcp": f"{tool.NAME} mcp",
            "action": "action.yml",
            "pre_commit": ".pre-commit-hooks.yaml",
            "agents": "AGENTS.md",
            "schemas": "schemas",
        },
        "commands": {command.name: command.effect for command in commands},
        "mcp_tools": [view.tool.name for view in tools_of(commands)],
        "hooks": [hook["id"] for hook in hooks],
        "schemas": sorted(KINDS),
    }
    return json_text(manifest)


def stale_files(root: Path) -> dict[str, str | None]:
    def held(path: Path) -> str | None:
        return path.read_text("utf-8") if path.exists() else None

    return {path: text for path, text in derived_files(root).items() if held(root / path) != text}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(RUN, description=__doc__)
    parser.add_argument("root", nargs="?", type=Path, default=Path(__file__).parent.parent)
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 on drift")
    options = parser.parse_args(argv)
    try:
        stale = stale_files(options.root)
    except (UserError, OSError) as error:
        parser.error(str(error))
    for name, text in sorted(stale.items()):
        path = options.root / name
        if options.check:
            print(f"{name} is out of date. Run: {RUN}")
        elif text is None:
            path.unlink()
            print(f"Removed {name}")
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8", newline="\n")
            print(f"Wrote {name}")
    return int(options.check and bool(stale))


if __name__ == "__main__":
    sys.exit(main())
