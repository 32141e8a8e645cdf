"""The host that runs the app's server, as far as the repository shows."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.delivery.containers import compose_files
from checkyourself.languages.files import shipped
from checkyourself.project.data import table, toml_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE, folder_of, folders_above, name_of
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies_in

_DOMAINS = {".onrender.com": "Render", ".herokuapp.com": "Heroku", ".up.railway.app": "Railway"}
_ADDRESSES = Keywords(*_DOMAINS)
_FILES = (
    *("render.yaml", "Procfile", "fly.toml", "railway.json", "railway.toml", "vercel.json"),
    ".replit",
)
_STARTS_SERVER = Regex(rb"startCommand|dockerfilePath|(?:runtime|env): *(?:docker|node|python)")
_VERCEL_SERVER = Regex(rb'@vercel/(?:node|python)|"dest(?:ination)?": *"/?(?:api|server)')
_MOUNTS_SOURCE = Regex(rb"(?m)^ *- *[\"']?\.[\w/-]*:/(?:usr/src/)?(?:app|code|src)/?[\"':\n]")


class Host(NamedTuple):
    name: str
    # The file that shows it.
    path: str
    # The code that it runs, as a prefix.
    folder: str
    # None if a disk may be attached in the host's dashboard.
    keeps_files: bool | None
    has_proxy: bool = True


@fact
def hosts(project: Project) -> tuple[Host, ...]:
    declared = [
        one for path in shipped(project, project.named(*_FILES)) for one in _of(project, path)
    ]
    return tuple(declared or _by_address(project) or _by_compose(project))


def host_of(project: Project, path: str) -> Host | None:
    """Of several, the one of which least can be said."""
    found = (host for host in hosts(project) if path.startswith(host.folder))
    return max(found, key=lambda host: host.keeps_files is not False, default=None)


def _of(project: Project, path: str) -> Iterator[Host]:
    name, text, folder = name_of(path), project.text(path), folders_above(path)[0]
    if name == "render.yaml" and _STARTS_SERVER.search(text):
        yield Host("Render", path, folder, b"mountPath" in text)
    elif name == "Procfile":
        yield Host("a host that runs a `Procfile`", path, folder, False)
    elif name == "fly.toml":
        yield Host("Fly.io", path, folder, b"mounts" in text)
    elif name.startswith("railway"):
        yield Host("Railway", path, folder, None)
    elif name == "vercel.json":
        if _VERCEL_SERVER.search(text) or "next" in dependencies_in(project, folder_of(path)):
            yield Host("Vercel", path, folder, False)
    elif name == ".replit" and table(toml_of(project, path), "deployment").get("run"):
        yield Host("Replit", path, folder, False)


def _by_address(project: Project) -> list[Host]:
    """Its own address, in its code or in its notes on deploying."""
    notes = (p for p in project.containing(_ADDRESSES, (".md",)) if "deploy" in p.lower())
    return [
        Host(name, path, "", None if name == "Railway" or compose_files(project) else False)
        for path in (*shipped(project, project.containing(_ADDRESSES, CODE)), *notes)
        for domain, name in _DOMAINS.items()
        if domain.encode() in project.text(path)
    ]


def _by_compose(project: Project) -> list[Host]:
    """A container that is built and restarted, and has no source mounted, is production's."""
    texts = {path: project.text(path) for path in compose_files(project)}
    return [
        Host("a container", path, folders_above(path)[0], False, has_proxy=False)
        for path, text in texts.items()
        if b"build:" in text and b"restart:" in text
        if not any(map(_MOUNTS_SOURCE.search, texts.values()))
    ]


def is_mounted(project: Project, names: list[str]) -> bool:
    """Whether a volume of a Compose file may hold a folder or a file of one of these names."""
    lines = (line for path in compose_files(project) for line in project.text(path).splitlines())
    mounts = [line for line in lines if b":/" in line or b"target:" in line]
    return any(f"/{name}".encode() in mount for mount in mounts for name in names)
