"""Which folders are Terraform modules, which call which, and where their variables are set."""

import posixpath
from typing import NamedTuple

from checkyourself.delivery.terraform.hcl import (
    Body,
    first_error_line,
    parse_hcl,
    read_body,
    text_of,
)
from checkyourself.languages.files import is_shipped, shipped
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import folder_of, folders_above, name_of

_SUFFIXES = (".tf", ".tofu")


class Outline(NamedTuple):
    # The type of each resource, and the source of each module from elsewhere.
    resources: tuple[str, ...] = ()
    remote_modules: tuple[str, ...] = ()
    # The folders of the local modules that it calls.
    calls: tuple[str, ...] = ()
    # The line of the first syntax error, or 0.
    error_line: int = 0


@fact
def terraform_files(project: Project) -> tuple[str, ...]:
    return tuple(shipped(project, project.with_suffix(*_SUFFIXES)))


@fact
def variable_files(project: Project) -> tuple[str, ...]:
    return tuple(
        path
        for path in project.with_suffix(".tfvars")
        if is_shipped(project, path)
        and not any(word in name_of(path) for word in ("example", "sample"))
    )


@fact
def json_configurations(project: Project) -> tuple[str, ...]:
    paths = project.with_suffix(".json")
    return tuple(
        path
        for path in paths
        if path.endswith((".tf.json", ".tfvars.json")) and is_shipped(project, path)
    )


@fact
def outline(project: Project, path: str) -> Outline:
    root = parse_hcl(project.text(path))
    if root.has_error:
        return Outline(error_line=first_error_line(root))
    blocks = list(read_body(root).blocks)
    sources = [source_of(block) for block in blocks if block.labels[0] == "module"]
    folders = [local_folder(folder_of(path), source) for source in sources]
    return Outline(
        tuple(b.labels[1] for b in blocks if b.labels[0] == "resource" and len(b.labels) > 2),
        tuple(source for source, folder in zip(sources, folders, strict=True) if folder is None),
        tuple(folder for folder in folders if folder is not None),
    )


def source_of(module: Body) -> str:
    node = module.attributes.get("source")
    return text_of(node).strip('"') if node else ""


def local_folder(caller: str, source: str) -> str | None:
    if not source.startswith("."):
        return None
    folder = posixpath.normpath(posixpath.join(caller, source))
    return "" if folder == "." else folder


@fact
def module_files(project: Project, folder: str) -> tuple[str, ...]:
    return tuple(_modules(project).get(folder, ()))


@fact
def root_modules(project: Project) -> tuple[str, ...]:
    """The folders to apply: every module that no root reaches through calls."""
    files = terraform_files(project)
    called = {folder for path in files for folder in outline(project, path).calls}
    roots: list[str] = []
    reached: set[str] = set()
    for folder in sorted(set(map(folder_of, files)), key=lambda f: (f in called, f)):
        if folder not in reached:
            roots.append(folder)
            reached |= modules_under(project, folder)
    return tuple(roots)


@fact
def modules_under(project: Project, root: str) -> frozenset[str]:
    """A module, and all the local ones that it calls."""
    found, waiting = {root}, [root]
    while waiting:
        files = module_files(project, waiting.pop())
        new = {folder for path in files for folder in outline(project, path).calls} - found
        found |= new
        waiting += sorted(new)
    return frozenset(found)


@fact
def environments(project: Project, root: str) -> tuple[tuple[str, ...], ...]:
    """Each way to apply a root: the variable files that it reads, the last one winning."""
    files = _variables_by_module(project).get(root, [])
    beside = [path for path in files if folder_of(path) == root]
    always = [path for path in beside if name_of(path) == "terraform.tfvars"]
    always += (path for path in beside if path.endswith(".auto.tfvars"))
    return tuple((*always, path) for path in files if path not in always) or (tuple(always),)


@fact
def _modules(project: Project) -> dict[str, list[str]]:
    modules: dict[str, list[str]] = {}
    for path in project.with_suffix(*_SUFFIXES):
        modules.setdefault(folder_of(path), []).append(path)
    return modules


@fact
def _variables_by_module(project: Project) -> dict[str, list[str]]:
    """Each `.tfvars` file, under the nearest module at or above it."""
    files: dict[str, list[str]] = {}
    for path in variable_files(project):
        above = (folder.rstrip("/") for folder in folders_above(path))
        files.setdefault(next(filter(_modules(project).get, above), ""), []).append(path)
    return files
