"""Variables that a deployment which the repository describes cannot start without, or is given."""

from collections.abc import Iterator

from checkyourself.delivery.containers import compose_files, kubernetes_files
from checkyourself.delivery.terraform.layout import terraform_files
from checkyourself.delivery.yaml_tree import NotUnderstood, Yaml, compose
from checkyourself.languages.files import shipped
from checkyourself.project.facts import Project, fact
from checkyourself.project.purposes import is_development_image
from checkyourself.project.regex import Regex

_BLUEPRINTS = ("render.yaml", "render.yml", "app.json")
_REQUIRED = Regex(r"^(?:\w+=)?\$\{\w+:\?")
_IN_TERRAFORM = Regex(
    rb'(?m)^[^#/\n]*?(?:name *= *"([A-Z]\w+)"|\b([A-Z]\w+)"? *[=:] *(?:[a-z]\w*\.|"[@$]))',
    linear=True,
)


@fact
def provided_variables(project: Project) -> frozenset[str]:
    """One that is only passed on, or left for an operator to type, may still be unset."""
    manifests = (
        *shipped(project, project.named(*_BLUEPRINTS)),
        *compose_files(project),
        *kubernetes_files(project),
    )
    names: set[str] = set()
    for path in (path for path in manifests if not is_development_image(path)):
        try:
            names.update(*map(_provided, compose(project.text(path).decode())))
        except NotUnderstood:
            continue
    for path in terraform_files(project):
        found = _IN_TERRAFORM.finditer(project.text(path))
        names.update((match.group(1) or match.group(2)).decode() for match in found)
    return frozenset(names)


def _provided(node: Yaml) -> Iterator[str]:
    secret = node.get("valueFrom", "secretKeyRef")
    if secret.present and not secret.get("optional").is_true:
        yield node.get("name").text
    if node.get("generateValue").is_true:
        yield node.get("key").text
    if _REQUIRED.search(node.text):
        yield node.text.partition("=")[0]
    for name, value in node.entries.items():
        if value.get("generator").present or _REQUIRED.search(value.text):
            yield name
    for child in (*node.items, *node.entries.values()):
        yield from _provided(child)
