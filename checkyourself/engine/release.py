"""What must be done or known before a change is deployed, for a gate's summary."""

from checkyourself.access.release.checklist import deleted_checks, new_settings
from checkyourself.database.migrations.summary import ToRun, migrations_to_run
from checkyourself.delivery.packages.changes import dependency_changes
from checkyourself.model.finding import Location
from checkyourself.model.release import ReleaseItem, Topic
from checkyourself.model.wording import listed
from checkyourself.project.change import Change

_MOST_RISKS = 12


def release_items(change: Change) -> tuple[ReleaseItem, ...]:
    return (
        *new_settings(change),
        *map(_migration, migrations_to_run(change)),
        *dependency_changes(change),
        *deleted_checks(change),
    )


def _migration(step: ToRun) -> ReleaseItem:
    risks = f": it {listed(step.risks, _MOST_RISKS)}" if step.risks else ""
    return ReleaseItem(Topic.MIGRATION, step.path, f"is to be run{risks}", Location(step.path))
