"""The orders in which a database's SQL may have run.

A tool runs migrations in a known order. Nothing says when someone ran a loose script, so it is
replayed as late as it can have run and as early: it may open what a migration closed, but it
cannot hide what a later migration opens.
"""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.files import Folder, statements_in
from checkyourself.database.replay.run import Script
from checkyourself.database.replay.session import WORD
from checkyourself.database.sql import changes
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import name_of
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.scripts import is_repair_script, is_teardown_script

# How pg_dump's output starts, and how the dashboard's "Copy as SQL" does.
_DUMP = "SET statement_timeout = 0;"
_DASHBOARD_COPY = "This schema is for context only"
_EXPORTED = Keywords(_DUMP, _DASHBOARD_COPY)
_DUMP_GRANT = Regex(r"(?m)^GRANT .* ON (?:TABLE|FUNCTION) .* TO ")
_DESTROYS = Regex(rb"(?i)\bdrop\s+(?:table|schema)\b")
_DATE = Regex(r"/(20\d{6,12})(?!\d)")
_SCHEMA, _NUMBERED, _REPAIR = range(3)


class Order(NamedTuple):
    scripts: tuple[Script, ...]
    # It goes against what the scripts' names suggest.
    is_unlikely: bool = False


def orders(project: Project, folders: tuple[Folder, ...]) -> list[Order]:
    """The likeliest first."""
    ordered = sorted(folders, key=lambda folder: ("supabase" in folder.path, folder.path))
    history, other_way = _histories(project, [folder for folder in ordered if folder.migrations])
    paths = (path for folder in ordered if not folder.migrations for path in folder.files)
    loose = [_script(project, path, loose=True) for path in paths]
    loose = sorted((s for s in loose if not _is_teardown(project, s)), key=_likely_turn)
    if not loose and history == other_way:
        return [Order(tuple(history))]
    made, used = _made_by(history), {name for script in history for name in _needed(script, True)}
    is_first = {s.path: not _is_declared(s) and _comes_first(s, made, used) for s in loose}
    first, rest = ([s for s in loose if is_first[s.path] is wanted] for wanted in (True, False))
    # With migrations, the CLI never runs a declared schema on the hosted database.
    by_hand = [script for script in rest if not (history and _is_declared(script))]
    repairs = [s for s in by_hand if _likely_turn(s) == _REPAIR and not _is_declared(s)]
    found = [Order((*first, *history, *rest))]
    early = _at_earliest(by_hand, other_way) if history else by_hand
    unordered = [s for s in by_hand if _likely_turn(s) != _NUMBERED] if history else repairs
    found.append(Order((*first, *early, *_left_off(by_hand, unordered))))
    if repairs and len(by_hand) > 1:
        others = [s for s in by_hand if _likely_turn(s) != _REPAIR or _is_declared(s)]
        found.append(Order((*first, *_at_earliest(repairs[::-1], history + others)), True))
    paths_of = [[script.path for script in order.scripts] for order in found]
    return [order for n, order in enumerate(found) if paths_of[n] not in paths_of[:n]]


def _histories(project: Project, folders: list[Folder]) -> tuple[list[Script], list[Script]]:
    """All migrations, in two orders. The last folder is the main one, and others build up to it.

    Where every name has a date, that settles it. Otherwise the others' newest may have run last.
    """
    scripts = [
        [_script(project, path, loose=folder is not folders[-1]) for path in folder.files]
        for folder in folders
    ]
    history = [script for folder in scripts for script in folder]
    if len(folders) < 2:
        return history, history
    dates = {script.path: _DATE.search(f"/{script.path}") for script in history}
    if all(dates.values()):
        stamps = {path: found[1].ljust(14, "0") for path, found in dates.items() if found}
        history.sort(key=lambda script: stamps[script.path])
        return history, history
    used = {name for script in scripts[-1] for name in _needed(script, True) | _made_by([script])}
    before, after = [], []
    for folder in scripts[:-1]:
        count = max((n for n, s in enumerate(folder, 1) if _made_by([s]) & used), default=0)
        before += folder[:count]
        after += folder[count:]
    return history, before + scripts[-1] + after


def _comes_first(script: Script, made: set[str], used: set[str]) -> bool:
    """Whether migrations build on a table of it, or it would fail after them."""
    created = (s.change for s in script.statements if s.kind is changes.CreateRelation)
    tables = (change for change in created if change.kind == "table")
    return any(not t.guarded if t.name.name in made else t.name.name in used for t in tables)


def _at_earliest(scripts: list[Script], history: list[Script]) -> list[Script]:
    """Each script follows the first migration that gives it all that it needs."""
    ready: dict[str, int] = {}
    for turn, migration in enumerate(history, 1):
        for name in _made_by([migration], with_functions=True):
            ready.setdefault(name, turn)
    turns = [(turn, 0, migration) for turn, migration in enumerate(history, 1)]
    for index, script in enumerate(scripts, 1):
        turn = max((ready.get(name, 0) for name in _needed(script, False)), default=0)
        turns.append((turn, index, script))
        # Scripts about one table keep their order.
        about = _made_by([script], with_functions=True) | _rules_set(script)
        ready |= {name: max(turn, ready.get(name, 0)) for name in about}
    return [script for *_, script in sorted(turns, key=lambda entry: entry[:2])]


def _left_off(scripts: list[Script], unordered: list[Script]) -> Iterator[Script]:
    """The statements that turn row security off, where nothing known to come later turns it on."""
    numbered = [script for script in scripts if _likely_turn(script) == _NUMBERED]
    for run in (
        (numbered, *([script] for script in unordered)) if unordered and len(scripts) > 1 else ()
    ):
        last = {
            statement.change.name.name: script._replace(statements=(statement,))
            for script in run
            for statement in script.statements
            if statement.kind is changes.AlterRelation and statement.change.member == "row_security"
        }
        yield from (script for script in last.values() if not script.statements[0].change.value)


def _made_by(scripts: list[Script], with_functions: bool = False) -> set[str]:
    made = set()
    for statement in (statement for script in scripts for statement in script.statements):
        match statement.change:
            case changes.CreateRelation(name) | changes.Rename("relation", _, _, name):
                made.add(name.name)
            case changes.CreateFunction(function) if with_functions:
                made.add(function.name.name)
    return made


def _rules_set(script: Script) -> set[str]:
    return {s.change.table.name for s in script.statements if s.kind is changes.SetPolicy}


def _needed(script: Script, or_guarded: bool) -> set[str]:
    """The tables and functions without which it would fail."""
    names: set[str] = set()
    for statement in script.statements:
        match statement.change:
            case changes.AlterRelation(name, guarded) if or_guarded or not guarded:
                names.add(name.name)
            case changes.UseTable(name) | changes.SetPolicy(name) | changes.CreateTrigger(name):
                names.add(name.name)
            case changes.SetSecurity(target):
                names.add(target.name.name)
            case changes.Drop(_, target, _, guarded) if or_guarded or not guarded:
                names.add(target.name.name)
            case changes.Grant(targets=targets):
                names.update(target.name.name for target in targets)
            case changes.CreateRelation(needs=needs):
                names.update(name.name for name in needs)
            case changes.RunBlock(text) | changes.RunQuery(text):
                names.update(WORD.findall(text))
    return names


def _script(project: Project, path: str, loose: bool) -> Script:
    statements = statements_in(project, path)
    if not project.contains(path, _EXPORTED):
        return Script(path, statements, loose)
    text = project.text(path).decode()
    lists_grants = _DUMP in text[:2000] and bool(_DUMP_GRANT.search(text))
    return Script(path, statements, loose, lists_grants, _DASHBOARD_COPY in text)


def _is_declared(script: Script) -> bool:
    return "supabase/schemas/" in script.path


def _is_teardown(project: Project, script: Script) -> bool:
    is_named = is_teardown_script(name_of(script.path)) and not _made_by([script])
    return bool(is_named and _DESTROYS.search(project.text(script.path)))


def _likely_turn(script: Script) -> int:
    name = name_of(script.path)
    if name[0].isdigit():
        return _NUMBERED
    return _SCHEMA if _made_by([script]) and not is_repair_script(name) else _REPAIR
