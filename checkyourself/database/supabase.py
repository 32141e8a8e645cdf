"""What the project says of its Supabase API: its settings, and the tables that code asks for."""

from typing import NamedTuple

from checkyourself.languages.files import is_shipped, shipped
from checkyourself.languages.syntax import CODE
from checkyourself.project.data import strings, table, toml_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies

_CLIENT_CODE = (*CODE, ".dart", ".swift", ".kt", ".html")
_QUERY_WORDS = Keywords(".from(", ".table(", ".from_(")
_LIBRARY_WORDS = Keywords("supabase-js", "supabase_flutter", "import Supabase", "jan.supabase")
_QUERY = Regex(
    rb"""\.(?:from_?|table)\(\s*+["'`]([\w -]{1,63})["'`][^()]{0,20}\)\s*+"""
    rb"""\.(?:select|insert|update|upsert|delete)\b"""
)
_STORAGE = Regex(rb"\bstorage\s*\Z")
_SCRIPTS = (".json", ".yml", ".yaml", ".sh", "")
_PUSH_WORDS = Keywords("config push")
_PUSH = Regex(rb"(?m)^[^#\n]*\bsupabase\S* [^#\n]*\bconfig push\b", linear=True)
_FOLDER = Regex(r"((?:.*/)?)supabase/(?:config\.toml$|migrations/|schemas/)")


class Settings(NamedTuple):
    """Those of the hosted project, which has the platform's defaults until it is told others."""

    # The schemas that the API serves.
    schemas: tuple[str, ...] = ("public",)
    auto_grant: bool = True
    open_signup: bool = True


@fact
def supabase_roots(project: Project) -> tuple[str, ...]:
    """The folders that hold a `supabase/` folder, as prefixes."""
    paths = (*project.named("config.toml"), *project.with_suffix(".sql"))
    found = (_FOLDER.match(path) for path in paths if "supabase/" in path)
    return tuple(
        sorted({match[1] for match in found if match and is_shipped(project, f"{match[1]}_")})
    )


@fact
def uses_supabase(project: Project) -> bool:
    return (
        bool(supabase_roots(project))
        or any("supabase" in name for name in dependencies(project))
        or any(shipped(project, project.containing(_LIBRARY_WORDS, _CLIENT_CODE)))
    )


@fact
def settings(project: Project, root: str) -> Settings:
    """`config.toml` sets up the local database. It closes the hosted one only if it is pushed."""
    path = f"{root}supabase/config.toml"
    config = toml_of(project, path) if project.exists(path) else None
    api = table(config, "api")
    schemas = tuple(strings(api.get("schemas", "public")))
    if not _pushes_config(project):
        return Settings(tuple(dict.fromkeys(("public", *schemas))))
    is_open = table(config, "auth").get("enable_signup") is not False
    return Settings(() if api.get("enabled") is False else schemas, open_signup=is_open)


def _pushes_config(project: Project) -> bool:
    paths = shipped(project, project.containing(_PUSH_WORDS, _SCRIPTS))
    return any(_PUSH.search(project.text(path)) for path in paths)


@fact
def queried_tables(project: Project) -> frozenset[str]:
    """The tables that shipped code reaches through a Supabase client."""
    if not uses_supabase(project):
        return frozenset()
    paths = shipped(project, project.containing(_QUERY_WORDS, _CLIENT_CODE))
    return frozenset().union(*(_tables_in(project, path) for path in paths))


@fact
def _tables_in(project: Project, path: str) -> frozenset[str]:
    text = project.text(path)
    found = ((text[max(m.start() - 50, 0) : m.start()], m[1]) for m in _QUERY.finditer(text))
    return frozenset(name.decode() for before, name in found if not _STORAGE.search(before))
