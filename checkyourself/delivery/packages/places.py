"""Where a file names a package."""

import re

from checkyourself.delivery.packages.installed import Installed, members_by_lock
from checkyourself.model.advisory import PYPI
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

# What a line holds before the name, where it is a package's own entry and not a need of another.
_IN_LOCK = Regex(r"""(?:name = "| {0,2}["']?/?| {4}"|.*node_modules/)""")
_IN_MANIFEST = Regex(r"""(?:.*["']|\s*)""")


def place_of(project: Project, package: Installed) -> Location:
    """In a manifest that asks for it or, failing that, in the lock file."""
    path = next(iter(package.manifests), package.source)
    if path.startswith("../"):
        return Location(members_by_lock(project)[path][0].manifest)
    text = "" if path.endswith(".lockb") else project.text(path).decode().lower()
    name = re.escape(package.name.lower())
    spelt = name.replace(r"\-", "[-_.]") if package.ecosystem == PYPI else name
    after = '"\\s*:' if path.endswith("package.json") else r"(?![\w.-]|/\D)"
    before = _IN_MANIFEST if package.manifests else _IN_LOCK
    for found in re.finditer(spelt + after, text):
        lead = text[max(found.start() - 200, 0) : found.start()].rpartition("\n")[2]
        if before.fullmatch(lead):
            return Location.of_line(path, text.count("\n", 0, found.start()) + 1)
    return Location(path)
