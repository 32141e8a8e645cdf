"""The calls and settings that a change edits, each as a table of its options on either side."""

from collections.abc import Iterator, Sequence

from checkyourself.access.changes.written.differences import Difference
from checkyourself.access.changes.written.terms import term_of
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.shapes import STORES, arguments_of, dotted_name, last_name

# The names of the variable, the calls and the keys that lead to an option. An argument's is its
# position.
Key = tuple[str, ...]
_HOLDERS = (Op.OBJECT, Op.FIELD, Op.SPREAD, Op.ARITHMETIC, Op.OR, Op.CALL, *STORES)
_DEPTH = 8


class Table:
    def __init__(self, whole: Cursor, is_read: bool = True) -> None:
        self.whole = whole
        self.values: dict[Key, Cursor] = {}
        # The options that stand together, and the groups of which none is out of view.
        self.groups: dict[Key, dict[str, Cursor]] = {(): {}}
        self.closed: set[Key] = {()}
        self._holders: dict[Key, Cursor] = {}
        if is_read:
            self._read((), whole)

    def holder_of(self, key: Key) -> Node:
        """The innermost call on the way to an option, or else the name that it stands under."""
        found = (self._holders.get(key[:length]) for length in range(len(key), 0, -1))
        call = next(filter(None, found), None)
        return term_of(call) if call else Node(Op.NAME, key[0])

    def _read(self, key: Key, code: Cursor) -> None:
        if len(key) > _DEPTH:
            return
        if code.op in STORES:
            self._set((*key, last_name(code.part(0))), code.part(1))
        elif code.op is Op.CALL:
            self._open(key := (*key, dotted_name(code)))
            self._holders[key] = code
            for position, given in enumerate(arguments_of(code)):
                if (value := value_of(given)).op in (Op.OBJECT, Op.CALL):
                    self._read(key, value)
                else:
                    self._set((*key, str(position)), value)
        elif code.op is Op.OBJECT:
            self._open(key)
            for part in code.parts:
                value = value_of(part.part(0))
                if part.op is Op.FIELD:
                    self._set((*key, part.text), value)
                elif value.op is Op.OBJECT and not value.holds(code):
                    self._read(key, value)
                else:
                    self.closed.discard(key)

    def _open(self, key: Key) -> None:
        if key not in self.groups:
            self.groups[key] = {}
            self.closed.add(key)

    def _set(self, key: Key, value: Cursor) -> None:
        if value.op is Op.LIST and [part.op for part in value.node.parts] == [Op.OBJECT]:
            value = value.part(0)
        self.values[key] = self.groups[key[:-1]][key[-1]] = value
        self._read(key, value)


def tables_in(edits: Sequence[Difference]) -> Iterator[tuple[Difference, Table, Table]]:
    seen = set[Cursor]()
    for edit in (edit for edit in edits if edit.old or edit.new):
        old, new = edit.within
        if old.op in (Op.BLOCK, Op.CLASS):
            yield from _added_settings(edit)
            continue
        while old.parent and new.parent and old.op not in STORES and _is_option(old):
            old, new = old.parent, new.parent
        if old.op in _HOLDERS and old not in seen:
            seen.add(old)
            yield edit, Table(old), Table(new)


def _is_option(code: Cursor) -> bool:
    """Items of a list cannot be told apart, unless there is only one."""
    if code.is_part(Op.LIST):
        return code.parent is not None and len(code.parent.node.parts) == 1
    return bool(code.holder(*_HOLDERS)) and not code.is_part(Op.CALL, 0)


def _added_settings(edit: Difference) -> Iterator[tuple[Difference, Table, Table]]:
    """A framework reads those in capitals, and has a default for each."""
    before = edit.within[0].parts
    known = {last_name(store.part(0)) for store in before if store.op in STORES}
    for store in (part for part in edit.new if part.op is Op.ASSIGN and before):
        if (name := last_name(store.part(0))).isupper() and name not in known:
            beside = before[min(store.index, len(before) - 1)]
            yield edit._replace(old=(), new=(store,)), Table(beside, is_read=False), Table(store)
