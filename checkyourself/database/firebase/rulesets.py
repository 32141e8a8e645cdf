"""The rules files that the project deploys."""

import posixpath
from typing import NamedTuple

from checkyourself.database.firebase.grants import Allow, read_rules
from checkyourself.database.firebase.terms import RulesError
from checkyourself.languages.files import shipped
from checkyourself.languages.syntax import CODE
from checkyourself.project.data import json_of, strings, table
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import folder_of, name_of
from checkyourself.project.regex import Regex

# For each service: its key in firebase.json, its file's usual name, and how clients import it.
_SERVICES = {
    "Firestore": ("firestore", "firestore.rules", Keywords("firebase/firestore", "fire/firestore")),
    "Storage": ("storage", "storage.rules", Keywords("firebase/storage", "fire/storage")),
    "Realtime Database": ("database", "database.rules.json", Keywords("firebase/database")),
}
_PRODUCTION = Regex(r"(firestore|storage)[._-](?:prod|production|security)\.rules")


class Ruleset(NamedTuple):
    path: str
    service: str
    allows: tuple[Allow, ...]
    # The line at which the file stopped making sense, if it did.
    broken_at: int = 0


@fact
def rulesets(project: Project) -> tuple[Ruleset, ...]:
    """The files that firebase.json names. Where it names none, those with the usual name."""
    paths: list[str] = []
    for service, (key, usual, _) in _SERVICES.items():
        # Another service's file cannot be deployed for this one.
        named = _named(project, key)
        found = [_ruleset(project, path).service for path in named if project.exists(path)]
        named = [] if found and {service, ""}.isdisjoint(found) else named
        paths += named or shipped(project, project.named(usual) or _variants(project, key))
    return tuple(_ruleset(project, path) for path in dict.fromkeys(paths) if project.exists(path))


@fact
def services_without_rules(project: Project) -> tuple[str, ...]:
    """The services that client code uses, and whose rules are not in the repository."""
    found = rulesets(project)
    if any(ruleset.broken_at for ruleset in found):
        return ()
    return tuple(
        service
        for service, (_, _, imported) in _SERVICES.items()
        if all(ruleset.service != service for ruleset in found)
        and any(shipped(project, project.containing(imported, CODE)))
    )


def _named(project: Project, key: str) -> list[str]:
    paths = []
    for config in shipped(project, project.named("firebase.json")):
        section = (json_of(project, config) or {}).get(key)
        for target in section if isinstance(section, list) else [section]:
            for name in strings(table(target).get("rules")):
                paths.append(posixpath.normpath(posixpath.join(folder_of(config), name)))
    return paths


def _variants(project: Project, key: str) -> list[str]:
    """Files such as `firestore.prod.rules`."""
    found = ((path, _PRODUCTION.fullmatch(name_of(path))) for path in project.with_suffix(".rules"))
    return [path for path, match in found if match and match[1] == key]


@fact
def _ruleset(project: Project, path: str) -> Ruleset:
    try:
        return Ruleset(path, *read_rules(project.text(path).decode()))
    except RulesError as error:
        return Ruleset(path, "", (), error.line)
    except RecursionError:
        return Ruleset(path, "", (), 1)


def collection_of(allow: Allow) -> str:
    """The last fixed segment of a rule's path. Empty for a rule about everything."""
    fixed = [part for part in allow.path.split("/") if part and not part.startswith("{")]
    return fixed[-1] if fixed else ""


def allows_for(ruleset: Ruleset, collection: str) -> list[Allow]:
    """Every rule that may apply to a collection of this name, at any depth."""

    def may_apply(allow: Allow) -> bool:
        parts = allow.path.strip("/").split("/")
        last = parts[::2][-1]
        return last == collection or last.startswith("{") or "**}" in allow.path

    named = [allow for allow in ruleset.allows if may_apply(allow)]
    is_top = any(allow.path.startswith(f"/{collection}/") for allow in named)
    return [
        a for a in named if not is_top or covers(a, collection) or collection_of(a) == collection
    ]


def covers(allow: Allow, collection: str) -> bool:
    """Whether a rule applies to the documents of a top-level collection."""
    first, *rest = allow.path.strip("/").split("/")
    is_deep = len(rest) > 1 and not (len(rest) == 2 and rest[1].endswith("**}"))
    return (first == collection or first.startswith("{")) and not is_deep
