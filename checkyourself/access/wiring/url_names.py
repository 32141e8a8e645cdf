"""Names that Django is asked to turn into an address, and that no URL pattern has."""

from collections.abc import Iterator

from checkyourself.access.wiring.faults import Fault
from checkyourself.languages.bindings import package_of
from checkyourself.languages.cursor import root_of
from checkyourself.languages.lowered import is_python
from checkyourself.languages.shapes import call_given
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON
from checkyourself.project.regex import Regex

_REVERSED = Regex(
    rb"""\b(?:redirect|reverse(?:_lazy)?)\(\s*["']([\w:-]+)["']\s*[,)]""", linear=True
)
_PATTERNS = Keywords("urlpatterns")
_NAME = Regex(rb"""\bname\s*=\s*(?:["']([\w -]*)["']\s*[,)])?""", linear=True)
_INCLUDED = Regex(rb"""\binclude\(\s*\(?\s*(?:["']([\w.]+)["'])?""", linear=True)
_IMPORTS_AND_STRINGS = Regex(rb"""from [\w.]+ import|["'][\w.]+["']""")
_OF_AUTH = ("login", "logout", "password_")


def missing_url_names(project: Project, path: str) -> Iterator[Fault]:
    for match in _REVERSED.finditer(project.text(path)) if is_python(path) else ():
        name, known = match[1].decode(), _url_names(project)
        last = name.rpartition(":")[2]
        if not known or last in known or last.startswith(_OF_AUTH) or "admin:" in name:
            continue
        text = root_of(project, path).at(*match.span(1))
        call = call_given(text) if text else None
        if call and package_of(call).startswith("django"):
            yield Fault.at(call, name, f"No URL pattern has the name `{name}`")


@fact
def _url_names(project: Project) -> frozenset[str] | None:
    """None if a name is computed, or a package or a router adds patterns of its own."""
    texts = [project.text(path) for path in project.containing(_PATTERNS, PYTHON)]
    names = [match[1] for text in texts for match in _NAME.finditer(text)]
    modules = [match[1] for text in texts for match in _INCLUDED.finditer(text)]
    if None in names or not all(module and _is_known(project, module) for module in modules):
        return None
    if any(b".urls" in text.replace(b"site.urls", b"") for text in map(_code_only, texts)):
        return None
    return frozenset(name.decode() for name in names)


def _code_only(text: bytes) -> bytes:
    return _IMPORTS_AND_STRINGS.sub(b"", text)


def _is_known(project: Project, module: bytes) -> bool:
    file = f"/{module.decode().replace('.', '/')}.py"
    is_own = any(f"/{path}".endswith(file) for path in project.with_suffix(".py"))
    return is_own or module == b"django.contrib.auth.urls"
