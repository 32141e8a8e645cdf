"""The containers that Compose files and Kubernetes manifests run, and their hold on the host."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.delivery.yaml_tree import NotUnderstood, Yaml, compose
from checkyourself.languages.files import is_shipped
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import YAML, name_of
from checkyourself.project.regex import Regex

# A template such as `compose.yml.j2` is picked too, so that it is listed as not understood.
_SUFFIXES = (*YAML, ".j2", ".jinja", ".jinja2", ".tmpl", ".tpl")
_SERVICES = Keywords("services")
_KIND = Keywords("apiVersion")
_COMPOSE_NAME = Regex(r"(?i)(?:^|[._-])compose(?:[._-].*)?\.ya?ml")
_COMPOSE_BODY = Regex(rb"(?m)^services:.*\n(?:[ #].*\n|\n)*? +(?:image|build):", linear=True)
_WORKLOAD = Regex(
    r"""(?m)^(?:  |- )?"?kind"?: *["']?(?:Pod|Deployment|StatefulSet|DaemonSet|ReplicaSet|Job"""
    r"""|CronJob|ReplicationController|Rollout|DeploymentConfig|\{\{.*)["']?,? *(?:#|$)""",
    linear=True,
)
_DOCUMENT_START = Regex(r"(?m)^(?=---(?:\s|$))")
_DEFAULT = Regex(r"\$\{\w+:?-([^${}]*)\}")
_RUNTIME_SOCKET = Regex(r"(?:docker|containerd|crio|podman)\.sock$|/docker_engine$")
_WHOLE_HOST = ("/", "/run", "/var/run")
_NOT_ROOT = Regex(r"^(?!(?:0|root)(?::|$))\w")
_ADMIN_CAPABILITIES = ("ALL", "SYS_ADMIN", "SYS_MODULE")


class Privilege(NamedTuple):
    # privileged, socket, host-files, host-processes or capability.
    kind: str
    location: Location
    # The path or the capability.
    detail: str = ""


class Container(NamedTuple):
    name: str
    # Without its tag.
    image: str
    privileges: tuple[Privilege, ...]
    # It belongs to a Kubernetes DaemonSet, which exists to look after its host.
    is_node_agent: bool = False
    # The file names a user other than root.
    has_user: bool = False


class ContainerFile(NamedTuple):
    containers: tuple[Container, ...]
    # What was not understood, each with its line.
    problems: tuple[tuple[str, int], ...]


@fact
def compose_files(project: Project) -> tuple[str, ...]:
    return tuple(
        path
        for path in project.containing(_SERVICES, _SUFFIXES)
        if is_shipped(project, path) and _is_compose(project, path)
    )


@fact
def kubernetes_files(project: Project) -> tuple[str, ...]:
    """The manifests that define workloads."""
    return tuple(
        path
        for path in project.containing(_KIND, _SUFFIXES)
        if is_shipped(project, path) and _has_workload(project, path)
    )


@fact
def _is_compose(project: Project, path: str) -> bool:
    if _COMPOSE_NAME.search(name_of(path)):
        return "workflows/" not in path
    return not name_of(path).startswith(".") and bool(_COMPOSE_BODY.search(project.text(path)))


@fact
def _has_workload(project: Project, path: str) -> bool:
    text = project.text(path)
    return (b"ontainers" in text or b"{{" in text) and bool(_WORKLOAD.search(text.decode()))


@fact
def read_compose(project: Project, path: str) -> ContainerFile:
    reader = _Reader(path)
    for document in reader.documents(project.text(path).decode(), 1):
        for name, service in document.get("services").entries.items():
            has_user = _is_not_root(service.get("user"))
            reader.add(name, service, reader.service_privileges(service), has_user)
    return reader.result()


@fact
def read_kubernetes(project: Project, path: str) -> ContainerFile:
    """Parses only the documents that hold a workload: a bundle's schemas run to megabytes."""
    reader, line = _Reader(path), 1
    for text in _DOCUMENT_START.split(project.text(path).decode()):
        for document in reader.documents(text, line) if _WORKLOAD.search(text) else ():
            for workload in document.get("items").items or [document]:
                reader.add_workload(workload)
        line += text.count("\n")
    return reader.result()


class _Reader:
    def __init__(self, path: str) -> None:
        self._path = path
        self._containers: list[Container] = []
        self._problems: dict[str, int] = {}

    def result(self) -> ContainerFile:
        return ContainerFile(tuple(self._containers), tuple(self._problems.items()))

    def documents(self, text: str, line: int) -> list[Yaml]:
        try:
            return compose(text, line)
        except NotUnderstood as error:
            self._problems.setdefault(error.cause, error.line)
            return []

    def add(
        self, name: str, node: Yaml, found: Iterator[Privilege], has_user: bool, agent: bool = False
    ) -> None:
        image = name_of(node.get("image").text.partition("@")[0]).partition(":")[0]
        self._containers.append(Container(name, image, tuple(found), agent, has_user))

    def add_workload(self, workload: Yaml) -> None:
        pod = workload.get("spec")
        for wrapper in ("jobTemplate", "template"):
            pod = pod.get(wrapper, "spec") if pod.get(wrapper).present else pod
        volumes = {v.get("name").text: v.get("hostPath", "path") for v in pod.get("volumes").items}
        containers = (*pod.get("containers").items, *pod.get("initContainers").items)
        for container in containers:
            found = self._container_privileges(container, volumes, pod)
            agent = workload.get("kind").text == "DaemonSet"
            self.add(container.get("name").text, container, found, _has_user(container, pod), agent)

    def service_privileges(self, service: Yaml) -> Iterator[Privilege]:
        yield from self._switch(service, "privileged", "privileged")
        if service.get("pid").text == "host":
            yield Privilege("host-processes", service.get("pid").at(self._path))
        yield from _capabilities(self._path, service.get("cap_add"))
        for volume in service.get("volumes").items:
            source = volume.get("source") if volume.entries else volume
            host, _, inside = _DEFAULT.sub(r"\1", source.text).partition(":")
            # Whatever a variable holds, what is mounted as the socket is one.
            is_socket = "$" in host and _RUNTIME_SOCKET.search(inside.partition(":")[0])
            yield from _mount(
                inside.partition(":")[0] if is_socket else host, source.at(self._path)
            )

    def _container_privileges(
        self, container: Yaml, volumes: dict[str, Yaml], pod: Yaml
    ) -> Iterator[Privilege]:
        context = container.get("securityContext")
        yield from self._switch(context, "privileged", "privileged")
        yield from self._switch(pod, "hostPID", "host-processes")
        yield from _capabilities(self._path, context.get("capabilities", "add"))
        for mount in container.get("volumeMounts").items:
            if path := volumes.get(mount.get("name").text):
                yield from _mount(path.text, path.at(self._path))

    def _switch(self, owner: Yaml, key: str, kind: str) -> Iterator[Privilege]:
        node = owner.get(key)
        value = Yaml(_DEFAULT.sub(r"\1", node.text))
        if value.is_true:
            yield Privilege(kind, node.at(self._path))
        elif "$" in value.text or "{" in value.text:
            self._problems.setdefault(f"`{key}` is set by a variable with no value here", node.line)


def _is_not_root(user: Yaml) -> bool:
    return bool(_NOT_ROOT.search(_DEFAULT.sub(r"\1", user.text)))


def _has_user(container: Yaml, pod: Yaml) -> bool:
    context = Yaml(pod.get("securityContext").entries | container.get("securityContext").entries)
    return context.get("runAsNonRoot").is_true or _is_not_root(context.get("runAsUser"))


def _capabilities(path: str, added: Yaml) -> Iterator[Privilege]:
    for node in added.items:
        if (name := node.text.upper().removeprefix("CAP_")) in _ADMIN_CAPABILITIES:
            yield Privilege("capability", node.at(path), name)


def _mount(host_path: str, location: Location) -> Iterator[Privilege]:
    if _RUNTIME_SOCKET.search(host_path):
        yield Privilege("socket", location, name_of(host_path))
    elif host_path and (host_path.rstrip("/") or "/") in _WHOLE_HOST:
        yield Privilege("host-files", location, host_path)
