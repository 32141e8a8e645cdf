"""Containers with more power than an app needs."""

from collections.abc import Iterator

from checkyourself.delivery.containers import (
    ContainerFile,
    compose_files,
    kubernetes_files,
    read_compose,
    read_kubernetes,
)
from checkyourself.delivery.dockerfile import (
    dockerfiles,
    final_image,
    read_dockerfile,
)
from checkyourself.delivery.images import drops_root, starts_as_root
from checkyourself.model.finding import Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.paths import folders_above
from checkyourself.project.purposes import is_development_image
from checkyourself.rules.checks import Outcome, file_check
from checkyourself.rules.delivery.skipped import one_part, whole_file
from checkyourself.vocabulary.providers import HOST_TOOLS

CONTAINER_PRIVILEGED = Rule(
    id="container-privileged",
    title="A container can take over its host",
    severity=Severity.P2,
    surface="S13",
    risk="Someone who breaks into this container gets the whole machine, with every other "
    "container and secret on it.",
    fix="Remove the setting, and grant only the capability or the folder that the container needs.",
    verify="The container starts and does its work without the setting.",
    fires_on="In Compose or Kubernetes: `privileged: true`, a mounted Docker socket or host root, "
    "the host's process namespace, or the `SYS_ADMIN` capability. It is P3 for a DaemonSet or a "
    "known proxy or monitor, whose job needs the host, and for a capability where the file "
    "names a user other than root.",
    quiet_on="Development, test and CI files; ordinary volumes and narrow capabilities; a socket "
    "proxy, which exists to hold the socket; LocalStack, which only developers run.",
    concept="Container isolation",
)
CONTAINER_RUNS_AS_ROOT = Rule(
    id="container-runs-as-root",
    title="The image runs as root",
    severity=Severity.P3,
    surface="S13",
    risk="A bug that lets someone run code in the app gives them root in the container, which "
    "makes it easier to tamper with it or break out.",
    fix="Create a user in the final stage, and switch to it with `USER` before `CMD`.",
    verify="`docker run --rm --entrypoint id IMAGE` does not print `uid=0`.",
    fires_on="A final stage that ends on `USER root`, or has no `USER` and extends a public image "
    "that is known to start as root.",
    quiet_on="A user set in a stage that the final one extends; base images that set a user, drop "
    "root themselves or are not known; an entry point that uses `gosu` or `su-exec`; development "
    "images; the image of a GitHub action, which must be root.",
    concept="Least privilege",
)

# What the container does, and what to do about it.
_PRIVILEGES = {
    "privileged": ("runs privileged", "Remove `privileged: true`, and add only the capabilities"),
    "socket": ("mounts `{}`", "Remove the mount, or use a socket proxy that allows only the calls"),
    "host-files": ("mounts the host's `{}`", "Mount only the folder"),
    "host-processes": (
        "shares the host's processes",
        "Remove the setting, and share only the data",
    ),
    "capability": ("has the `{}` capability", "Remove it, and add only the narrow capabilities"),
}


@file_check(CONTAINER_PRIVILEGED, select=compose_files)
def privileged_services(project: Project, path: str) -> Iterator[Outcome]:
    if not is_development_image(path):
        yield from _privileged(path, read_compose(project, path), "S13")


@file_check(CONTAINER_PRIVILEGED, select=kubernetes_files)
def privileged_workloads(project: Project, path: str) -> Iterator[Outcome]:
    if not is_development_image(path):
        yield from _privileged(path, read_kubernetes(project, path), "S13", "S14")


@file_check(CONTAINER_RUNS_AS_ROOT, select=dockerfiles)
def root_images(project: Project, path: str) -> Iterator[Outcome]:
    actions = (f"{folder}action.{end}" for folder in folders_above(path) for end in ("yml", "yaml"))
    if is_development_image(path) or any(b"docker" in project.text(action) for action in actions):
        return
    parsed, image = read_dockerfile(project, path), final_image(project, path)
    if parsed.problem:
        yield whole_file(path, parsed.problem, parsed.problem_line, "S13")
    if image is None:
        return
    deciding, location = (image.user.value, image.user.location) if image.user else image[:2]
    is_root = starts_as_root(image)
    if is_root is None and "$" in deciding:
        cause = f"`{deciding}` holds a variable with no value here"
        yield one_part(path, cause, location.line, "S13")
    elif is_root and not drops_root(project, image):
        has_node_user = not image.user and image.base.rpartition("/")[2].split(":")[0] == "node"
        fix = "Add `USER node` before `CMD` in the final stage." if has_node_user else ""
        yield CONTAINER_RUNS_AS_ROOT.finding(location, "root", fix=fix)


def _privileged(path: str, file: ContainerFile, *surfaces: str) -> Iterator[Outcome]:
    for cause, line in file.problems:
        yield (one_part if file.containers else whole_file)(path, cause, line, *surfaces)
    for container in file.containers:
        expected = container.is_node_agent or container.image in HOST_TOOLS
        is_exempt = any(tool in container.image for tool in ("socket-proxy", "localstack"))
        for kind, location, detail in () if is_exempt else container.privileges:
            deed, remedy = _PRIVILEGES[kind]
            # Linux clears a process's capabilities when it stops being root.
            is_dormant = kind == "capability" and container.has_user
            yield CONTAINER_PRIVILEGED.finding(
                location,
                f"{kind} {detail} {container.image}",
                title=f"The container `{container.name}` {deed.format(detail)}",
                severity=Severity.P3 if expected or is_dormant else Severity.P2,
                fix=f"{remedy} that it needs.",
                place=f"{container.name} {kind}",
            )
