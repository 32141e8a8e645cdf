"""Inserts that leave out a column which the change makes required."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.migrations.release import Release
from checkyourself.database.migrations.required import Required, newly_required
from checkyourself.database.supabase import uses_supabase
from checkyourself.database.uses.files import is_running, is_script
from checkyourself.database.uses.supabase import CALLS, references_in
from checkyourself.model.finding import Location
from checkyourself.project.paths import CODE


class Unset(NamedTuple):
    required: Required
    inserts: tuple[Location, ...]


def unset_in(release: Release) -> Iterator[Unset]:
    """Those for which the old rows were filled. A trigger that names the column may set it."""
    head, failing = release.head, {required[:2] for required in release.required}
    for required in newly_required(release.rollout):
        table, column, *_ = required
        if required[:2] in failing or not uses_supabase(head):
            continue
        if release.objects.may_name(f"new.{column}") or release.objects.may_name(f'new."{column}'):
            continue
        name = release.rollout.name_now(table)
        paths = (p for p in head.containing(CALLS, CODE) if name.name.encode() in head.text(p))
        inserts = tuple(
            found.location
            for path in paths
            if is_running(head, path) and not is_script(head, path)
            for found in references_in(head, path)
            if found[:2] == ("row", name) and column not in found.column.split(",")
        )
        if inserts:
            yield Unset(required, inserts)
