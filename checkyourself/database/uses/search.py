"""Every use that one side of a change makes of what its migrations remove."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from checkyourself.database.histories import History, histories
from checkyourself.database.migrations.layout import layout_of
from checkyourself.database.migrations.release import Release
from checkyourself.database.migrations.removals import Removal
from checkyourself.database.migrations.runners import runner_of
from checkyourself.database.schema.model import nearness
from checkyourself.database.schema.tables import schema_of
from checkyourself.database.sql.grammar import Name
from checkyourself.database.supabase import uses_supabase
from checkyourself.database.uses.classes import class_uses
from checkyourself.database.uses.dependents import callers, in_functions
from checkyourself.database.uses.files import is_running, is_script
from checkyourself.database.uses.mentions import mentions_in, unparsed_mentions
from checkyourself.database.uses.models import live_models, models_of, place_of, stored_fields
from checkyourself.database.uses.prisma import client_uses
from checkyourself.database.uses.raw_sql import raw_calls, raw_uses
from checkyourself.database.uses.supabase import CALLS, Reference, references_in
from checkyourself.database.uses.use import Mapped, Use, Wanted
from checkyourself.model.finding import Location
from checkyourself.project.paths import CODE, PYTHON

# A name that cannot be tied to its table is looked for in this many files.
_MAX_LOOSE_FILES = 20


class Search:
    def __init__(self, release: Release, is_head: bool) -> None:
        self.release, self.is_head = release, is_head
        self.project = release.head if is_head else release.base
        self.layout = release.rollout.after if is_head else release.rollout.before

    def uses(self, removal: Removal) -> Iterator[Use]:
        """Lazily, and the surest kinds first."""
        table = removal.table_now if self.is_head else removal.table
        wanted = Wanted(table, removal.column, self.layout)
        if removal.kind in ("function", "parameter"):
            found = self._of_function(table, removal.column)
        else:
            found = self._in_code(removal, wanted)
        for use in found:
            is_for_developers = is_script(self.project, use.location.path)
            yield use._replace(is_certain=use.is_certain and not is_for_developers)
        if self.is_head and removal.kind != "parameter":
            yield from self._in_database(removal, wanted)

    def loose_mentions(self, removal: Removal) -> Iterator[Use]:
        """What has the name, in files that name the table too."""
        if removal.kind == "parameter":
            return
        models = models_of(self.release.base, self.release.history, removal.table)
        fields = (stored_fields(self.release.base, m).get(removal.column, "") for m in models)
        names = {removal.column or removal.table.name, *filter(None, fields)}
        paths = self._holding(names, {removal.table.name, *(model.name for model in models)})
        for path in paths[:_MAX_LOOSE_FILES]:
            found = mentions_in(self.project, path, names, bool(removal.column))
            yield from islice(_or_doubt(path, found), 1)
        yield from unparsed_mentions(
            self.project, Wanted(removal.table_now, removal.column, self.layout)
        )

    def _in_code(self, removal: Removal, wanted: Wanted) -> Iterator[Use]:
        for model in models_of(self.project, self.release.history, wanted.table):
            field = stored_fields(self.project, model).get(wanted.column, "")
            if field or not wanted.column:
                column = model.column(field)
                is_read = not (column and column.hidden and model.source == "Prisma")
                yield Use(
                    place_of(self.project, model, field), f"the model `{model.name}`", is_read
                )
        for reference in self._references:
            if reference[:3] == ("table", wanted.table, wanted.column):
                rivals = (h for h in self._others if runner_of(self.project, h) == "Supabase")
                is_own = self._is_nearest(reference.location.path, wanted, rivals)
                yield Use(reference.location, "a query", is_own)
        for path in self._holding({wanted.column or wanted.table.name}, {wanted.table.name}):
            for use in _or_doubt(path, raw_uses(self.project, path, wanted)):
                is_own = self._is_nearest(path, wanted, self._others)
                yield use._replace(is_certain=use.is_certain and is_own)
        if self.is_head:
            for mapped in self._unmapped(removal):
                yield from self._through_orm(mapped)

    def _unmapped(self, removal: Removal) -> Iterator[Mapped]:
        """The models and fields that stood for it in the base, and that the head lacks."""
        before, after = schema_of(self.release.base), schema_of(self.project)
        for model in models_of(self.release.base, self.release.history, removal.table):
            field = stored_fields(self.release.base, model).get(removal.column, "")
            same = [
                t
                for t in live_models(self.project)
                if (t.source, t.name) == (model.source, model.name)
            ]
            same.sort(key=lambda table: -nearness(table.path, model.path))
            if not removal.column and not same:
                yield Mapped(model, "", before)
            elif field and same and field not in same[0].fields:
                yield Mapped(same[0], field, after)

    def _through_orm(self, mapped: Mapped) -> Iterator[Use]:
        model = mapped.model
        leading = (r.name for t in mapped.schema.tables for r in t.relations if r.table == model.id)
        for path in self._holding({mapped.field or model.name}, {model.name, *leading}):
            if path.endswith(PYTHON) != model.path.endswith(PYTHON):
                continue
            if model.source in ("Prisma", "Drizzle"):
                yield from _or_doubt(path, client_uses(self.project, path, mapped))
            if model.source != "Prisma":
                yield from _or_doubt(path, class_uses(self.project, path, mapped))

    def _of_function(self, name: Name, parameter: str) -> Iterator[Use]:
        for reference in self._references:
            if reference[:3] == ("function", name, parameter):
                yield Use(reference.location, "a call")
        for path in self._holding({name.name}, {name.name}) if not parameter else ():
            yield from _or_doubt(path, raw_calls(self.project, path, name))

    def _in_database(self, removal: Removal, wanted: Wanted) -> Iterator[Use]:
        objects = self.release.objects
        if not objects.may_name(wanted.column or wanted.table.name):
            return
        if removal.kind == "function":
            yield from callers(objects.after(), wanted.table, self._is_called)
        else:
            yield from in_functions(objects.after(), wanted, self._is_called)

    def _is_called(self, function: Name) -> bool:
        return any(reference[:2] == ("function", function) for reference in self._references)

    @cached_property
    def _references(self) -> list[Reference]:
        paths = self.project.containing(CALLS, CODE) if uses_supabase(self.project) else ()
        return [
            found for path in self._running(paths) for found in references_in(self.project, path)
        ]

    def _holding(self, words: Iterable[str], others: Iterable[str]) -> list[str]:
        """The files that hold one of the words and one of the others, in any case."""
        first, second = ([word.lower().encode() for word in each] for each in (words, others))
        return self._running(
            path
            for path, text in self._texts.items()
            if any(word in text for word in first) and any(word in text for word in second)
        )

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        """In lower case, the code that names any table which loses something, or a way to it."""
        names = {name.name for r in self.release.removals for name in (r.table, r.table_now)}
        schema = schema_of(self.release.base)
        models = {t.id: t.name for t in schema.tables if t.stored_as in names}
        names |= {
            *models.values(),
            *(r.name for t in schema.tables for r in t.relations if r.table in models),
        }
        words = [name.lower().encode() for name in names]
        texts = ((p, self.project.text(p).lower()) for p in self.project.with_suffix(*CODE))
        return {path: text for path, text in texts if any(word in text for word in words)}

    def _running(self, paths: Iterable[str]) -> list[str]:
        project = self.project
        return [p for p in paths if is_running(project, p)]

    def _is_nearest(self, path: str, wanted: Wanted, rivals: Iterable[History]) -> bool:
        """Another of the project's databases may have a table of the same name."""
        own = nearness(self.release.history.folder, path)
        return not any(
            layout_of(self.project, other).has(wanted.table.name, wanted.column)
            and nearness(other.folder, path) >= own
            for other in rivals
        )

    @cached_property
    def _others(self) -> list[History]:
        pending = self.release.pending
        return [h for h in histories(self.project) if h not in (pending.before, pending.after)]


def _or_doubt(path: str, uses: Iterator[Use]) -> Iterator[Use]:
    """A file that nests too deeply to be read may hold one."""
    try:
        yield from uses
    except RecursionError:
        yield Use(Location.of_line(path, 1), "code", False)
