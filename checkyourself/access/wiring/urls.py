"""An address as code writes it, and the settings that may send it somewhere else."""

from checkyourself.dataflow.values import HOLE
from checkyourself.frameworks.addresses import Segments
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex

# The groups: a base that is added or substituted, the path in each kind of quotes, and a `+`.
WRITTEN = (
    r"""(?:([\w.]+)\s*\+\s*)?(?:"(/[^"\n]*)"|'(/[^'\n]*)'|`(?:\$\{([^{}`]+)\})?(/[^`\n]*)`)"""
    r"(\s*\+)?"
)
_SUBSTITUTION = Regex(r"\$\{[^{}]*\}|\$\{.*")
_END = Regex(r"[?#]")
_SETTINGS = (
    *(f"{tool}.config.{end}" for tool in ("next", "vite") for end in ("js", "ts", "mjs", "cjs")),
    *("vercel.json", "netlify.toml", "_redirects", "firebase.json", "render.yaml", "Caddyfile"),
    *("middleware.ts", "middleware.js", "proxy.ts", "proxy.js", "setupProxy.js", "package.json"),
    *("hooks.server.ts", "hooks.server.js"),
)
_FORWARDS = Regex(
    rb'rewrite|[pP]roxy\w*"?\s*[:(=]|proxy_pass|reverse_proxy|redirects\b|\s(?:200|30\d)!?\n',
    linear=True,
)
_ELSEWHERE = Regex(rb"""destination"?:\s*(?:["'`](?:http|\$)|\w)|\.rewrite\(|"proxy":""")
_EVERYTHING = Regex(rb"""source"?:\s*(?:["'`]/[:(]|\w)|\.rewrite\(|"proxy":""")


def written(groups: tuple[bytes | None, ...]) -> tuple[str, str]:
    """The base and the path, from the groups of WRITTEN."""
    added, double, single, substituted, template, goes_on = (
        (group or b"").decode(errors="replace") for group in groups
    )
    path = _SUBSTITUTION.sub(HOLE, double or single or template) + HOLE * bool(goes_on)
    return added or substituted, _END.split(path)[0]


def segments_of(path: str) -> Segments:
    return tuple(filter(None, path.lower().split("/")))


def is_of_a_file(path: str) -> bool:
    return path.startswith("//") or "." in path.rpartition("/")[2]


def shown(path: str) -> str:
    return path.replace(HOLE, "…")


@fact
def _forwarding(project: Project) -> bytes:
    paths = (*project.named(*_SETTINGS), *project.with_suffix(".conf", ".template"))
    texts = (without_comments(project.text(p)) for p in paths if _FORWARDS.search(project.text(p)))
    return b"\n".join(texts)


def is_forwarded(project: Project, prefix: Segments) -> bool:
    """Whether a rewrite, a redirect or a proxy may name this start of an address."""
    return f"/{'/'.join(prefix)}".encode() in _forwarding(project).lower()


def forwards_everything(project: Project) -> bool:
    settings = _forwarding(project)
    return bool(_EVERYTHING.search(settings) and _ELSEWHERE.search(settings))
