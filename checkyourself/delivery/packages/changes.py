"""The dependencies that a change adds or downgrades."""

from collections.abc import Iterator

from checkyourself.delivery.packages.installed import (
    ECOSYSTEMS,
    Installed,
    Reach,
    declared_ranges,
    installed,
    members_by_lock,
    own_packages,
)
from checkyourself.delivery.packages.places import place_of
from checkyourself.delivery.packages.versions import lowest_allowed, rank
from checkyourself.languages.files import is_shipped
from checkyourself.model.advisory import NPM
from checkyourself.model.release import ReleaseItem, Topic
from checkyourself.project.change import Change
from checkyourself.project.facts import Project


def dependency_changes(change: Change) -> Iterator[ReleaseItem]:
    """Those that a manifest names. Each brings others, which would drown them."""
    base, head = change.base, change.head
    files = (*members_by_lock(head), *(package.manifest for package in own_packages(head)))
    if change.paths.isdisjoint(files):
        return
    before, after = _asked_for(base), _asked_for(head)
    anywhere: dict[tuple[str, str], Installed] = {}
    for (ecosystem, name, _), one in before.items():
        anywhere.setdefault((ecosystem, name), one)
    details: dict[tuple[str, str], Installed] = {}
    for key, new in sorted(after.items(), key=lambda item: (-item[1].reach, item[0])):
        # A member of a workspace may take on what another has, and a package may move.
        old = before.get(key) or anywhere.get(key[:2])
        only = " for development" * (new.reach is Reach.DEVELOPMENT)
        if old is None:
            at = f", at {new.version}" if new.version else ""
            details.setdefault((new.name, f"is added{only}{at}"), new)
        elif key in before and _is_lower(new, old):
            detail = f"is downgraded{only}, from {old.version} to {new.version}"
            details.setdefault((new.name, detail), new)
    for (name, detail), new in details.items():
        yield ReleaseItem(Topic.DEPENDENCY, name, detail, place_of(head, new))


def _asked_for(project: Project) -> dict[tuple[str, str, str], Installed]:
    """By ecosystem, name and folder. With no lock, the version is the lowest that is allowed."""
    versions = {(at, one.name): one.version for one in installed(project) for at in one.manifests}
    members = {package.name for package in own_packages(project)}
    found: dict[tuple[str, str, str], Installed] = {}
    for package in own_packages(project):
        path, ecosystem = package.manifest, ECOSYSTEMS[package.ecosystem]
        ranges = declared_ranges(project, path) if ecosystem == NPM else {}
        for name in package.all_dependencies - members if is_shipped(project, path) else ():
            version = versions.get((path, name)) or lowest_allowed(ranges.get(name, ""))
            reach = Reach.PRODUCTION if name in package.dependencies else Reach.DEVELOPMENT
            one = Installed(ecosystem, name, version, reach, path, (path,))
            key = ecosystem, name, package.folder
            if key not in found or (version and not found[key].version):
                found[key] = one
    return found


def _is_lower(new: Installed, old: Installed) -> bool:
    after, before = (rank(one.ecosystem, one.version) for one in (new, old))
    return after is not None and before is not None and after < before
