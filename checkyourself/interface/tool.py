"""The program as a whole: what is true of it whichever command runs."""

from checkyourself.interface.arguments import choice, flag
from checkyourself.interface.declaration import Example

NAME = "checkyourself"
DESCRIPTION = "An offline production-readiness gate for web apps."
DEFAULT_COMMAND = "scan"

# Where the tool sorts among others that publish a Cordon document.
GROUP = "Quality"
ORDER = 140

PARAGRAPHS = (
    "`scan` tells you what would hurt if a project shipped today. `gate` tells you whether a "
    "change made it worse. With no command, `checkyourself [PATH]` scans.",
)
EXAMPLES = (
    Example("checkyourself", "Scan the current folder"),
    Example("checkyourself gate", "Check this branch against the default branch"),
    Example("checkyourself gate -h", "Show one command's options and examples"),
)

GLOBAL_OPTIONS = (
    flag("--help", "Show help, for the tool or for one command.", short="-h"),
    flag("--version", "Print the version."),
    flag("--describe", "Print every command and its effect as Cordon v4 JSON."),
    flag("--quiet", "Print less: no progress and no remarks.", short="-q"),
    flag("--verbose", "Print everything, and a traceback for a bug.", short="-v"),
    flag("--no-cache", "Neither read nor write the cache of facts."),
    choice(
        "--color",
        ("auto", "always", "never"),
        "When to use colour.",
        default="auto",
        metavar="WHEN",
    ),
)

ASSUME_YES = "CHECKYOURSELF_ASSUME_YES"
SCAN_ROOT = "CHECKYOURSELF_SCAN_ROOT"
ENVIRONMENT = {
    ASSUME_YES: "Set to 1 to let a command write to a remote service without asking.",
    SCAN_ROOT: "The only folder that `mcp` may read. By default, where it starts.",
    "NO_COLOR": "Set to anything to turn colour off.",
    "XDG_CACHE_HOME": "On Linux, the folder in which the cache is kept. By default, ~/.cache.",
    "SOURCE_DATE_EPOCH": "The time to put in `generated_at`, for repeatable output.",
}

EFFECTS = {
    "read": "It only reads.",
    "local_write": "It can write files on this machine.",
    "vault_write": "It can change a store of records.",
    "remote_write": "It can change things on a remote service.",
    "deploy": "It can change what runs in production.",
}

EXIT_CODES = {
    0: "Fine.",
    1: "A gate failed, a document is invalid, or coverage is incomplete.",
    2: "It could not run. The message says why.",
}
