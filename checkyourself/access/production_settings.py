"""Whether a value that is written in the code is the one that production runs with."""

from checkyourself.access.environments import Truth, in_production, runs_only_in_development
from checkyourself.access.signing import Literal
from checkyourself.access.wording import words_in
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.languages.search import calls_named, near
from checkyourself.languages.shapes import STORES, conditions_of, last_name, literal_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON, folder_of
from checkyourself.project.purposes import is_named_for_development, is_named_for_production
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.environment import is_development_class

_LOADERS = ("from_envvar", "from_pyfile", "from_prefixed_env", "from_file")
_LOADS_MORE = Keywords(*(f"{loader}(" for loader in _LOADERS))
_IMPORTS_ALL = Keywords("import *")
_STAR_IMPORT = Regex(rb"from [\w.]+ import \*", linear=True)
_PRIVATE_MODULE = Regex(r"(?:local|prod|secret)\w*$")
_CONSTANT = Regex(rb"(?m)^[ \t]*([A-Z][A-Z0-9_]*) *(?::[^=\n]*)?=[^=]", linear=True)
_READS_SETTING = frozenset(("env", "environ", "getenv"))
_STOP = Regex(rb"\b(throw|raise|exit)\b", linear=True)
# With a default in place, a bare `if (!secret)` can never be true.
_CAN_FAIL = Regex(r"(?i)env|prod|debug|startswith|includes")


def is_used_in_production(value: Cursor, name: str) -> bool:
    """False in a class or a branch for development, and where Python settings set it again."""
    return not (
        is_in_development_class(value)
        or runs_only_in_development(value)
        or any(c.encloses and _is_up_to_a_setting(c.test, name) for c in conditions_of(value))
        or is_overridden(value, name)
    )


def reaches_production(project: Project, path: str, secret: Literal) -> bool:
    """Nor does a secret whose name, variable or value is in a test that stops the program."""
    value = root_of(project, path).at(secret.start, secret.end)
    if value is None or not is_used_in_production(value, secret.name):
        return False
    store = value.around(*STORES)
    terms = {secret.name, literal_of(value), last_name(store.part(0)) if store else ""} - {""}
    return terms.isdisjoint(_refused_terms(project, path))


@fact
def may_be_overridden(project: Project, path: str) -> bool:
    """Whether the app also loads settings from a file that need not be in the repository."""
    if not path.endswith(PYTHON):
        return False
    likely = shipped(project, project.containing(_LOADS_MORE, PYTHON))
    loads_more = any(any(calls_named(project, other, _LOADERS)) for other in likely)
    return loads_more or any(map(_PRIVATE_MODULE.search, _star_imports(project, path)))


def _is_up_to_a_setting(test: Cursor, name: str) -> bool:
    """Asking whether the secret is set says nothing of which environment this is."""
    words = list(words_in(test))
    if name in words or not test.holder(Op.IF, Op.CHOICE):
        return False
    reads_setting = not _READS_SETTING.isdisjoint(words) and not any("SECRET" in w for w in words)
    return reads_setting and in_production(test) is Truth.UNRELATED


def is_in_development_class(code: Cursor) -> bool:
    return any(
        above.op is Op.CLASS and is_development_class(above.text) for above in code.ancestors()
    )


def is_overridden(value: Cursor, name: str) -> bool:
    """Further down, or in a module that is built on this one."""
    project, path = value.project, value.path
    if not path.endswith(PYTHON):
        return False
    if _last_assignments(project, path).get(name, 0) > value.start:
        return True
    others = () if is_named_for_production(path) else _other_settings(project, path)
    return any(name in _last_assignments(project, other) for other in others)


@fact
def _refused_terms(project: Project, path: str) -> frozenset[str]:
    stops = (
        stop for stop in near(project, path, _STOP) if stop.op is Op.THROW or stop.text == "exit"
    )
    tests = {
        condition.test for stop in stops for condition in conditions_of(stop) if condition.encloses
    }
    return frozenset(word for test in tests if _can_fail(test) for word in words_in(test))


def _can_fail(test: Cursor) -> bool:
    return any(code.op is Op.COMPARE or _CAN_FAIL.search(code.text) for code in test.walk())


@fact
def _last_assignments(project: Project, path: str) -> dict[str, int]:
    """Where each constant is last set, classes for development aside."""
    names = (name for name in near(project, path, _CONSTANT) if name.is_part(Op.ASSIGN, 0))
    return {name.text: name.start for name in names if not is_in_development_class(name)}


def _star_imports(project: Project, path: str) -> list[str]:
    nested = (code.text for code in near(project, path, _STAR_IMPORT) if code.op is Op.IMPORT)
    return [*module_at(project, path).stars, *nested]


@fact
def _other_settings(project: Project, path: str) -> list[str]:
    """The modules beside this one that are for production, or that extend another."""
    likely = set(project.containing(_IMPORTS_ALL, PYTHON))
    beside = (
        p for p in project.with_suffix(*PYTHON) if p != path and folder_of(p) == folder_of(path)
    )
    return [
        other
        for other in beside
        if is_named_for_production(other)
        or (
            other in likely
            and not is_named_for_development(other)
            and _star_imports(project, other)
        )
    ]
