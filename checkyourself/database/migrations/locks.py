"""The steps that hold a lock on an existing table of PostgreSQL while they read all its rows."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from checkyourself.database.migrations.rollout import Met, Rollout
from checkyourself.database.migrations.steps import Do, Step
from checkyourself.database.sql.grammar import Name
from checkyourself.project.regex import Regex

# A default that gives each row its own value. Any other is stored once, in the catalogue.
_VOLATILE = Regex(
    r"(?i)\A(?:identity|stored)\Z|\b(?:gen_random_(?:uuid|bytes)|uuid_generate_v[147]\w*|uuidv[47]"
    r"|random|clock_timestamp|timeofday|nextval|RandomUUID|UUID[47])\"?\s*\("
)
_SIZED = Regex(r"([^(]*)(?:\((\d+)(?:,(\d+))?\))?")
_TEXTS = ("text", "character varying")
_PLAIN_CAST = Regex(r'"?\w+"?(?:\s*::\s*[\w ]+(?:\([\d, ]+\))?)?')


class Work(StrEnum):
    """What the server does while it holds the lock."""

    INDEX = "to build an index"
    UNIQUE = "to build the index of a constraint"
    FOREIGN_KEY = "to check a foreign key"
    CHECK = "to check a constraint"
    NOT_NULL = "to look for nulls"
    VALIDATE = "to validate a constraint, in the transaction that alters it"
    TYPE = "to change a column's type"
    DEFAULT = "to give each row its own default"
    REBUILD = "to rebuild it"
    HOLD = "for the rest of its transaction"


class Lock(NamedTuple):
    work: Work
    table: Name
    step: Step
    # Writes wait in any case.
    blocks_reads: bool

    @property
    def rewrites(self) -> bool:
        is_copy = self.work is Work.REBUILD and self.step.detail != "REINDEX"
        return is_copy or self.work in (Work.TYPE, Work.DEFAULT)


def locks_in(rollout: Rollout, wraps_all: bool, wraps_files: bool) -> Iterator[Lock]:
    """The tool may run all the pending migrations in one transaction, or each file in its own."""
    for met in rollout.met:
        if not (met.table and met.table.name) or rollout.is_emptied(met):
            continue
        work = _work(met)
        if not work and met.step.do is not Do.VALIDATE:
            continue
        held = list(_held(rollout, met, wraps_all, wraps_files))
        is_locked = any(step.do is Do.CONSTRAIN or _keeps_out_readers(step) for step in held)
        work = Work.VALIDATE if met.step.do is Do.VALIDATE and is_locked else work
        if work:
            yield Lock(work, met.table, met.step, any(map(_keeps_out_readers, (met.step, *held))))


def _work(met: Met) -> Work | None:
    step = met.step
    match step.do:
        case Do.INDEX if not step.is_online:
            return Work.INDEX
        case Do.CONSTRAIN if not step.is_online:
            return {"foreign key": Work.FOREIGN_KEY, "check": Work.CHECK}.get(
                step.detail, Work.UNIQUE
            )
        case Do.SET_NOT_NULL if not (met.field and met.field.is_required):
            return None if _has_check(met) else Work.NOT_NULL
        case Do.SET_TYPE:
            old = met.field.type if met.field else "".join(f.type for f in step.fields[1:])
            is_cast = not step.detail or _PLAIN_CAST.fullmatch(step.detail)
            return None if is_cast and _is_widened(old, step.fields[0].type) else Work.TYPE
        case Do.ADD_COLUMN if _VOLATILE.search(step.fields[0].default):
            return Work.DEFAULT
        case Do.REBUILD:
            return Work.HOLD if step.detail.startswith("LOCK") else Work.REBUILD
    return None


def _held(rollout: Rollout, met: Met, wraps_all: bool, wraps_files: bool) -> Iterator[Step]:
    """The earlier steps on its table whose locks last, since they share its transaction."""
    step = met.step
    for earlier in reversed(rollout.met[: met.turn]):
        is_apart = earlier.step.path != step.path and not wraps_all
        is_wrapped = wraps_files or (earlier.step.in_transaction and step.in_transaction)
        if is_apart or not (is_wrapped or earlier.step.line == step.line):
            return
        if earlier.table == met.table:
            yield earlier.step


def _keeps_out_readers(step: Step) -> bool:
    """Whether it takes ACCESS EXCLUSIVE, as nearly every form of ALTER TABLE does."""
    is_milder = step.do in (Do.INDEX, Do.VALIDATE, Do.WRITE, Do.OTHER, Do.OPAQUE)
    return not is_milder and step.detail not in ("foreign key", "REINDEX", "LOCK SHARED")


def _has_check(met: Met) -> bool:
    checks = met.shape.checks if met.shape else ()
    return any(check.is_valid and check.column == met.step.column.lower() for check in checks)


def _is_widened(old: str, new: str) -> bool:
    """Whether every value is stored as before, so that only the catalogue changes."""
    before, after = _SIZED.match(old), _SIZED.match(new)
    if not (old and before and after):
        return False
    is_wider = not after[2] or (bool(before[2]) and int(after[2]) >= int(before[2]))
    if before[1] in _TEXTS and after[1] in _TEXTS:
        return is_wider
    if before[1] == after[1] == "numeric":
        return is_wider and (not after[2] or int(before[3] or 0) == int(after[3] or 0))
    if before[1] == after[1] and before[1].startswith("time"):
        return int(after[2] or 6) >= int(before[2] or 6)
    return old == new
