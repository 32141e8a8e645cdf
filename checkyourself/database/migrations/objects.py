"""The views, functions, policies and triggers of a history, from a full replay of its SQL."""

from collections.abc import Iterable, Iterator

from checkyourself.database.catalog import Catalog
from checkyourself.database.migrations.removals import Removal
from checkyourself.database.migrations.rollout import Met, Rollout
from checkyourself.database.migrations.steps import Do, Step, table_named
from checkyourself.database.replay.run import Script, replay
from checkyourself.database.sql.changes import Drop
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.statements import read_statement
from checkyourself.project.regex import Regex

_DEFINES = Regex(
    r"(?i)\bcreate\s+(?:or\s+replace\s+)?(?:\w+\s+)?(?:view|function|policy|trigger)\b"
)
_MAY_REMOVE = Regex(
    r"(?is)\bdrop\s+(?:function|procedure|routine|view|materialized)\b|\bdrop\b.*\bcascade\s*(?:;|\Z)"
    r"|\balter\s+(?:function|procedure)\b[^;]*\b(?:rename|set\s+schema)\b"
)
_STAR = Regex(r"(?i)(?:select|[,.])\s*\*")


class Objects:
    """A replay takes time, so it is made only if some definition holds the word in question."""

    def __init__(self, applied: Iterable[Step], rollout: Rollout) -> None:
        self.applied = [step for step in applied if step.is_sql]
        self.rollout = rollout
        texts = (step.text for step in (*self.applied, *self._pending(len(rollout.met))))
        self.definitions = " ".join(filter(_DEFINES.search, texts)).lower()
        self._catalogs: dict[int, Catalog] = {}

    def may_name(self, word: str) -> bool:
        return word.lower() in self.definitions

    def before(self, turn: int) -> Catalog:
        """As they stand when the pending step of this turn is about to run."""
        steps = self._pending(turn)
        if len(steps) not in self._catalogs:
            scripts = (
                Script(step.path, tuple(read_statement(step.text, step.line)))
                for step in (*self.applied, *steps)
            )
            self._catalogs[len(steps)] = replay(scripts, False)
        return self._catalogs[len(steps)]

    def after(self) -> Catalog:
        return self.before(len(self.rollout.met))

    def removals(self) -> Iterator[Removal]:
        """What goes without a step of its own: functions, and views or columns of views."""
        removing = [met for met in self.rollout.met if _MAY_REMOVE.search(met.step.text)]
        for kind, name, column in self._gone(removing) if removing else ():
            naming = (met for met in removing if name.name.lower() in met.step.text.lower())
            met = next(naming, None) or next(
                (met for met in removing if not self._has(met.turn + 1, name)), removing[-1]
            )
            yield Removal(kind, table_named(name), column, met.step, met.turn, table_named(name))

    def _gone(self, removing: list[Met]) -> Iterator[tuple[str, Name, str]]:
        # One that no migration made may have been made by hand.
        dropped = [
            Name(drop.target.name.schema or "public", drop.target.name.name)
            for met in removing
            for _, kind, drop, _ in read_statement(met.step.text, 0)
            if kind is Drop and drop.kind == "function"
        ]
        if not (self.definitions or dropped):
            return
        old, new = self.before(0), self.after()
        for name in dict.fromkeys((*old.functions, *dropped)):
            taken = [set(function.parameters) for function in new.overloads(name)]
            if not taken:
                yield "function", name, ""
            had = {
                p for function in old.overloads(name) for p in function.parameters if p and taken
            }
            yield from (("parameter", name, lost) for lost in sorted(had.difference(*taken)))
        named = {met.table for met in self.rollout.doing(Do.DROP_VIEW, Do.RENAME_TABLE)}
        for name, view in old.relations.items():
            now = new.relations.get(name)
            if view.query and not now and table_named(name) not in named:
                yield "view", name, ""
            elif view.query and now and now.columns and not _STAR.search(now.query):
                lost_columns = (column for column in view.columns if column not in now.columns)
                yield from (("view column", name, column) for column in lost_columns)

    def _has(self, turn: int, name: Name) -> bool:
        catalog = self.before(turn)
        return name in catalog.functions or name in catalog.relations

    def _pending(self, turn: int) -> list[Step]:
        """A statement of several steps has run only once its last has."""
        met = self.rollout.met
        running = met[turn].step.text if turn < len(met) else None
        steps = [earlier.step for earlier in met[:turn] if earlier.step.is_sql]
        return steps[:-1] if steps and running and running in steps[-1].text else steps
