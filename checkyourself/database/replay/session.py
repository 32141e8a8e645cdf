"""The state of a replay: the catalogue so far, and how names resolve."""

from typing import Any

from checkyourself.database.catalog import (
    CLIENTS,
    NOWHERE,
    STORAGE_OBJECTS,
    Catalog,
    Doubt,
    Function,
    Grants,
    Origin,
    Relation,
)
from checkyourself.database.sql.changes import Signature
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.script import without_comments
from checkyourself.project.regex import Regex

WORD = Regex(r"[^\W\d]\w*")
# Supabase owns these, and their tables exist before the first migration.
PLATFORM_SCHEMAS = frozenset(
    "auth storage realtime extensions vault cron net graphql graphql_public pgsodium pgmq "
    "supabase_functions supabase_migrations pg_catalog information_schema".split()
)
_TABLE_PRIVILEGES = ("select", "insert", "update", "delete", "truncate", "references", "trigger")
_API_ROLES = (*CLIENTS, "service_role")
_TABLE_GRANTS = frozenset((r, p, "") for r in _API_ROLES for p in _TABLE_PRIVILEGES)
_FUNCTION_GRANTS = frozenset((role, "execute", "") for role in _API_ROLES)
_USAGE = frozenset({("public", "usage", "")})


class Session:
    def __init__(self, auto_grant: bool) -> None:
        self.catalog = Catalog({}, {}, {"public": _USAGE, "storage": _USAGE}, {}, {}, [], [], [])
        self.relations = self.catalog.relations
        # Default privileges by kind of object and schema. The empty schema means every schema.
        self.defaults: dict[tuple[str, str], Grants] = {
            ("function", ""): frozenset({("public", "execute", "")})
        }
        if auto_grant:
            self.defaults["table", "public"] = _TABLE_GRANTS
            self.defaults["function", "public"] = _FUNCTION_GRANTS
        self.search_path: tuple[str, ...] = ("public",)
        self.origin = NOWHERE
        # The script may have run at another time, so what it creates may exist already.
        self.loose = False
        # The script is a dump, which lists every grant that its objects have.
        self.lists_grants = False
        # The script is the dashboard's "Copy as SQL", which leaves row security out.
        self.omits_security = False
        # Inside a block that catches errors, where a failed statement changes nothing.
        self.catching = False
        # Each event trigger's function, and whether it is on.
        self.event_triggers: dict[str, tuple[Name, bool]] = {}
        # For each word, the relations whose policies, query or triggers may hold it.
        self.mentions: dict[str, set[Name]] = {}
        self._unindexed: dict[Name, set[str]] = {}
        self.needed: dict[Name, Origin] = {}
        # Tables that were secured only IF they EXIST, before any SQL made them.
        self.supposed: set[Name] = set()
        self.dropped: set[Name] = set()
        self._names_of: dict[str, set[Name]] = {}
        objects = self.blank(STORAGE_OBJECTS, "table")
        self.relations[STORAGE_OBJECTS] = objects._replace(row_security=True, grants=_TABLE_GRANTS)

    def move_to(self, path: str, line: int, span: tuple[int, int]) -> None:
        self.origin = Origin(self.origin.order + 1, path, line, span)

    def doubt(self, reason: str, bears_on_rules: bool = True, change: object = None) -> None:
        self.catalog.doubts.append(Doubt(self.origin, reason, bears_on_rules, change))

    def secures_new_tables(self) -> bool:
        names = (name for name, is_on in self.event_triggers.values() if is_on)
        bodies = (without_comments(f.body) for name in names for f in self.catalog.overloads(name))
        return any("enable row level security" in " ".join(b.lower().split()) for b in bodies)

    def new_name(self, name: Name) -> Name:
        if name.schema:
            return name
        known = (schema for schema in self.search_path if schema in self.catalog.schemas)
        return Name(next(known, "public"), name.name)

    def resolve(self, name: Name, among: dict[Name, Any]) -> Name:
        if not name.schema:
            for schema in self.search_path:
                if (schema, name.name) in among:
                    return Name(schema, name.name)
        return self.new_name(name)

    def find(self, name: Name) -> Relation | None:
        return self.relations.get(self.resolve(name, self.relations))

    def require(self, name: Name, guarded: bool = False) -> Relation | None:
        """The relation, or a stand-in for one that was made outside the repository's SQL."""
        name = self.resolve(name, self.relations)
        if name in self.relations or (guarded and name in self.dropped):
            return self.relations.get(name)
        if guarded or name in self.dropped:
            return None
        self.note_need(name)
        self.relations[name] = self.blank(name, "table")
        return self.relations[name]

    def note_need(self, name: Name) -> None:
        if not (self.loose or self.catching or name.schema in PLATFORM_SCHEMAS):
            self.needed.setdefault(name, self.origin)

    def blank(self, name: Name, kind: str) -> Relation:
        return Relation(name, kind, name.sql, {}, {}, {}, self.default_grants("table", name.schema))

    def new_identity(self, name: Name, *parts: str) -> str:
        """A new object's shape, which is its columns or parameters, and then its name."""
        shape = " ".join((name.schema, *parts))
        self._names_of.setdefault(shape, set()).add(name)
        return f"{shape}\0{name.name}"

    def settle_identities(self) -> None:
        """A name may be edited in place, so it counts only where two objects share a shape."""

        def settled(identity: str) -> str:
            shape = identity.partition("\0")[0]
            return shape if len(self._names_of.get(shape, ())) == 1 else identity

        for relation in self.relations.values():
            self.update(relation, identity=settled(relation.identity))
        for overloads in self.catalog.functions.values():
            for function in overloads.values():
                self.put_function(function._replace(identity=settled(function.identity)))

    def lift_trigger(self, table: Relation, name: str) -> None:
        """Remembers where a trigger was dropped, replaced or switched off."""
        if (trigger := table.triggers.get(name)) and trigger.enabled:
            self.update(table, lifted=(*self.relations[table.name].lifted, (self.origin, trigger)))

    def default_grants(self, kind: str, schema: str) -> Grants:
        everywhere = self.defaults.get((kind, ""), frozenset())
        if self.lists_grants:
            return everywhere
        here = self.defaults.get((kind, schema), frozenset())
        return here | everywhere if everywhere else here

    def update(self, relation: Relation, **fields: Any) -> None:
        self.relations[relation.name] = self.relations[relation.name]._replace(**fields)

    def note_words(self, relation: Name, text: str) -> None:
        self._unindexed.setdefault(relation, set()).add(text)

    def mentioning(self, name: str) -> list[Relation]:
        while self._unindexed:
            relation, texts = self._unindexed.popitem()
            for noted in set(WORD.findall(" ".join(texts).lower())):
                self.mentions.setdefault(noted, set()).add(relation)
        word = WORD.search(name.lower())
        names = self.mentions.get(word[0], ()) if word else self.relations
        return [self.relations[name] for name in sorted(names) if name in self.relations]

    def functions(self, target: Signature) -> list[Function]:
        name = self.resolve(target.name, self.catalog.functions)
        overloads = self.catalog.functions.get(name, {})
        return [f for types, f in overloads.items() if target.types in (None, types)]

    def put_function(self, function: Function) -> None:
        self.catalog.functions.setdefault(function.name, {})[function.types] = function

    def remove_function(self, function: Function) -> None:
        overloads = self.catalog.functions[function.name]
        del overloads[function.types]
        if not overloads:
            del self.catalog.functions[function.name]
