"""Resolves Python imports to the project's own files."""

import sys

from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import folder_of, folders_above


def resolve_python(project: Project, importer: str, module: str) -> str | None:
    """The file of `module`, written as in the import: "app.auth", "..deps" or ".".

    None for a library, and for a package with no `__init__.py`: ask for its submodule instead.
    """
    return _resolve(project, folder_of(importer), module)


@fact
def _resolve(project: Project, folder: str, module: str) -> str | None:
    above = folders_above(f"{folder}/" if folder else "")
    name = module.lstrip(".")
    stem = name.replace(".", "/")
    if level := len(module) - len(name):
        return _module_at(project, above[level - 1], stem) if level <= len(above) else None
    if name.partition(".")[0] in sys.stdlib_module_names:
        return None
    # A package's own folder is on the path only where a script is started from it.
    plain = [at for at in above if not project.exists(f"{at}__init__.py")]
    roots = (*plain, *(f"{at}src/" for at in above), *_package_roots(project), *above)
    return next(filter(None, (_module_at(project, root, stem) for root in roots)), None)


def _module_at(project: Project, root: str, stem: str) -> str | None:
    names = (f"{stem}/__init__.py", f"{stem}.py") if stem else ("__init__.py",)
    return next(filter(project.exists, (root + name for name in names)), None)


@fact
def _package_roots(project: Project) -> tuple[str, ...]:
    """Where the repository's installable packages and Django projects start."""
    folders = (
        folders_above(p)[0] for p in project.named("pyproject.toml", "setup.py", "manage.py")
    )
    return tuple(root for folder in folders for root in (f"{folder}src/", folder))
