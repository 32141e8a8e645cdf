"""Plans the work on all sides: what two cores share, and what a hook can leave out."""

from collections.abc import Collection, Sequence

from checkyourself.engine.checking import Changed, Check, checks_for, outcomes_of
from checkyourself.engine.second_core import in_background
from checkyourself.project.facts import Project
from checkyourself.project.waivers import inline_waivers
from checkyourself.rules.catalogue import families
from checkyourself.rules.checks import Groundwork


def prepare(
    sides: Sequence[Project], rules: Collection[str], changed: Changed = None
) -> list[Check]:
    """Does the bulk of the work, and returns the checks to run. The head is the first side.

    With `changed`, those that would find the same on every side are left out.
    """
    checks = checks_for(rules)
    derived = {
        work: [check for check in family.checks if check.derived and check in checks]
        for family in families()
        for work in family.groundwork
    }
    files = {work: _files(work, sides, changed) for work in derived if derived[work]}
    with in_background(sides, [(work, path) for work in files for path in files[work]]):
        for side in sides:
            inline_waivers(side, changed)  # This reads every file in one pass.
            for check in checks:
                if not check.derived:
                    outcomes_of(side, check, changed)
    for work, paths in files.items() if changed is not None else ():
        if _is_unaffected(work, sides, paths, changed):
            checks = [check for check in checks if check not in derived[work]]
        else:
            done = set(paths)
            with in_background(sides, [(work, p) for p in work.select(sides[0]) if p not in done]):
                pass
    return checks


def _files(work: Groundwork, sides: Sequence[Project], changed: Changed) -> list[str]:
    if changed is None:
        return list(work.select(sides[0]))
    head, *olds = sides
    return sorted({path for old in olds for path in work.reached(head, old, changed)})


def _is_unaffected(
    work: Groundwork, sides: Sequence[Project], reached: list[str], changed: Changed
) -> bool:
    head, *olds = sides
    if any(inline_waivers(side, changed) for side in sides):
        return False  # Removing one reopens a finding in code that does what it did.
    try:
        return all(
            work.context(head) == work.context(old)
            and all(work.essence(head, path) == work.essence(old, path) for path in reached)
            for old in olds
        )
    except RecursionError:
        return False
