"""The environment variables that the code reads."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.languages.bundles import is_minified
from checkyourself.languages.files import shipped
from checkyourself.languages.syntax import CODE
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex

_READERS = Keywords(
    *("process.env", "meta.env", "Deno.env", "Bun.env", "$env/", "environ", "getenv"),
    *("decouple", "env?.", "env.VITE_", "env.NEXT_PUBLIC_", "env.EXPO_PUBLIC_", "env.PUBLIC_"),
)
_NAME = r"([A-Z][A-Z0-9_]+)"
_READ = Regex(
    (
        rf"(?:\benv\??\.{_NAME}"
        rf"""|(?:\b(?:env|environ|getenv)(?:\.\w+)?[(\[]|[ (]config\()\s*"""
        rf"""["']{_NAME}["']\s*[)\]]?)"""
        r"(,|\s*(?:\|\||\?\?|!?=|&&|\? |or ))?"
    ).encode(),
    linear=True,
)
_SEVERAL = Regex(
    rb"""\{([^{}]*)\}\s*(?:=\s*(?:process|import\.meta)\.env\s*(?:;|\n|as )"""
    rb"""|from\s*["']\$env/static)""",
    linear=True,
)
# Code that only asks whether a setting is there.
_SWITCHES = tuple(
    test + reader
    for test in (b"if (", b"if ", b"Boolean(", b"!!", b"&& ")
    for reader in (b"process.env.", b"import.meta.env.", b'os.getenv("', b'os.environ.get("')
)
_LISTED_NAME = Regex(rb"(?:^|,)\s*([A-Z][A-Z0-9_]+)\b(\s*=)?")


class Read(NamedTuple):
    name: str
    start: int
    end: int
    # The code has a default for it, or only tests or sets it.
    optional: bool


@fact
def files_reading_settings(project: Project) -> tuple[str, ...]:
    candidates = shipped(project, project.containing(_READERS, CODE))
    return tuple(path for path in candidates if settings_read(project, path))


@fact
def settings_read(project: Project, path: str) -> tuple[Read, ...]:
    text = project.text(path)
    if is_minified(text):
        return ()
    reads = (read for read in _reads(text) if not is_commented_out(text, read.start))
    return tuple(sorted(reads, key=lambda read: read.start))


def is_commented_out(text: bytes, offset: int) -> bool:
    line = text[max(offset - 300, 0) : offset].rpartition(b"\n")[2]
    return line.lstrip().startswith((b"//", b"#", b"*", b"/*")) or b" // " in line


def _reads(text: bytes) -> Iterator[Read]:
    for match in _READ.finditer(text):
        start, end = max(match.span(1), match.span(2))
        after = match.group(3)
        # A comma starts a default only inside the call.
        optional = bool(after) and (after != b"," or text[match.start(3) - 1] in b"\"'")
        is_switch = text.endswith(_SWITCHES, 0, start)
        yield Read(text[start:end].decode(), start, end, optional or is_switch)
    if b"$env/" in text or b"} = process.env" in text or b"} = import.meta.env" in text:
        for names in _SEVERAL.finditer(text):
            for name in _LISTED_NAME.finditer(names.group(1)):
                start, end = (names.start(1) + offset for offset in name.span(1))
                yield Read(name[1].decode(), start, end, bool(name[2]))
