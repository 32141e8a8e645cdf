"""`mcp`: serves the commands to an agent."""

from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.declaration import Command, Example


def run(call: Call) -> Outcome:
    from checkyourself.interface.extras import require_extra

    require_extra("mcp", "mcp", "The MCP server")

    from checkyourself.commands._scan_root import enter_scan_root

    confine = enter_scan_root()

    from checkyourself.documents.schemas import load_schema
    from checkyourself.engine.memory import remembering
    from checkyourself.interface.mcp_server import Prompt, serve
    from checkyourself.interface.registry import all_commands
    from checkyourself.render.prompts import loop_prompt

    prompt = Prompt("fix-blockers", "Fix and verify until no P0 or P1 is left.", loop_prompt)
    with remembering():
        serve(all_commands(), load_schema, confine, prompt)
    return Outcome(None)


COMMAND = Command(
    name="mcp",
    summary="Serve these checks to a coding agent over MCP.",
    group="Integrate",
    order=20,
    effect="read",
    paragraphs=(
        "An MCP client starts this command and talks to it over stdin and stdout. A tool's "
        'result is compact and at most 20,000 characters; `detail: "full"` gives the JSON that its '
        "command prints. The tools have none of the arguments that write.",
        "It reads only under `CHECKYOURSELF_SCAN_ROOT`, which by default is the folder that it "
        "starts in. It needs the `mcp` extra. `docs/mcp.md` has entries to paste into Claude "
        "Code, Cursor and Codex.",
    ),
    examples=(
        Example("checkyourself mcp", "Serve the current folder"),
        Example("CHECKYOURSELF_SCAN_ROOT=~/code checkyourself mcp", "Serve several projects"),
    ),
    exit_codes={0: "The client closed the connection."},
    activity="",
    uses_cache=False,
    run=run,
)
