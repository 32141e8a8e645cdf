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
            at = f", at {version}" if (version := new.version or _floor(head, new)) else ""
            details.setdefault((new.name, f"is added{only}{at}"), new)
        elif key in before:
            # A lock is usually ahead of its range, so one cannot be compared with the other.
            both = old.version and new.version
            was, now = (
                (old.version, new.version) if both else (_floor(base, old), _floor(head, new))
            )
            if not _is_lower(new.ecosystem, now, was):
                continue
            detail = f"is downgraded{only}, from {was} to {now}"
            details.setdefault((new.name, detail), new)
    for (name, detail), new in details.items():
        yield ReleaseItem(Topic.DEPENDENCY, name, detail, place_of(head, new))


def _asked_for(project: Project) -> dict[tuple[str, str, str], Installed]:
    """By ecosystem, name and folder. The version is empty unless it is locked or pinned."""
    versions = {(at, one.name): one.version for one in installed(project) for at in one.manifests}
    members = {package.name for package in own_packages(project)}
    found: dict[tuple[str, str, str], Installed] = {}
    for package in own_packages(project):
        path, ecosystem = package.manifest, ECOSYSTEMS[package.ecosystem]
        for name in package.all_dependencies - members if is_shipped(project, path) else ():
            version = versions.get((path, name), "")
            reach = Reach.PRODUCTION if name in package.dependencies else Reach.DEVELOPMENT
            one = Installed(ecosystem, name, version, reach, path, (path,))
            key = ecosystem, name, package.folder
            if key not in found or (version and not found[key].version):
                found[key] = one
    return found


def _floor(project: Project, package: Installed) -> str:
    ranges = declared_ranges(project, package.source) if package.ecosystem == NPM else {}
    return lowest_allowed(ranges.get(package.name, ""))


def _is_lower(ecosystem: str, new: str, old: str) -> bool:
    after, before = rank(ecosystem, new), rank(ecosystem, old)
    return after is not None and before is not None and after < before
