"""Where a deploy starts to run commands: a package's scripts, an image, a host's settings."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from checkyourself.delivery import containers, dockerfile
from checkyourself.delivery.yaml_tree import NotUnderstood, Yaml, compose
from checkyourself.languages.files import is_shipped, shipped
from checkyourself.model.finding import Location
from checkyourself.project.data import json_of, toml_of
from checkyourself.project.facts import Project
from checkyourself.project.manifests import packages
from checkyourself.project.paths import YAML, folders_above, name_of
from checkyourself.project.purposes import is_development_image, is_named_for_production
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.deploys import is_deploy_script, is_elsewhere, is_throwaway_database

_HOST_FILES = (
    *("vercel.json", "netlify.toml", "render.yaml", "render.yml", "railway.json", "railway.toml"),
    *("nixpacks.toml", "fly.toml", ".replit", "app.yaml", "apphosting.yaml", "amplify.yml"),
    *("heroku.yml", "firebase.json", "apprunner.yaml", "wrangler.toml", "railpack.json"),
)
_COMMAND_KEY = Regex(
    r"(?i)\w*(?:commands?|cmds?)|entrypoint|run|build|web|worker|app|(?:pre|post)deploy"
)
_PROCESS = Regex(r"(?m)^[ \t]*([\w-]+):[ \t]*(.*)")


class Script(NamedTuple):
    text: str
    # Of its first line.
    location: Location
    # Where it runs, as a prefix.
    folder: str
    # Whether its lines are those of the file, one for one.
    has_lines: bool = False


class Start(NamedTuple):
    script: Script
    # As in "the `build` script".
    name: str
    # Why production may not be what runs it.
    doubt: str = ""


def script_in(project: Project, path: str, text: str, *hints: str) -> Script:
    """A command in a file whose reader keeps no lines."""
    source = project.text(path).decode()
    places = (source.find(hint) for hint in (*hints, json.dumps(text)[1:-1], text.split("\n")[0]))
    line = source.count("\n", 0, next((at for at in places if at >= 0), 0)) + 1
    return Script(text, Location.of_line(path, line), folders_above(path)[0])


def yaml_script(project: Project, path: str, node: Yaml, folder: str) -> Script:
    key_line = b"".join(project.text(path).split(b"\n")[node.line - 1 : node.line])
    is_block = key_line.rstrip(b" +-").endswith(b"|")
    return Script(node.text, Location.of_line(path, node.line + is_block), folder, is_block)


def package_starts(project: Project) -> Iterator[Start]:
    for package in packages(project):
        if package.ecosystem == "npm" and is_shipped(project, package.manifest):
            for name in (name for name, _ in package.scripts if is_deploy_script(name)):
                script = script_in(project, package.manifest, f"npm run {name}", f'"{name}":')
                yield Start(script, f"the `{name}` script")


def image_starts(project: Project) -> Iterator[Start]:
    for path in dockerfile.dockerfiles(project):
        stages = dockerfile.read_dockerfile(project, path).stages
        image = dockerfile.final_image(project, path)
        if image is None or is_development_image(path) or is_elsewhere(name_of(path)):
            continue
        folder, name = folders_above(path)[0], f"`{name_of(path)}`"
        for stage in (s for s in stages if not is_development_image(s.name)):
            settings = (i.value for i in stage.instructions if i.keyword in ("ENV", "ARG"))
            is_throwaway = any(map(is_throwaway_database, settings))
            is_other_target = stage is not stages[-1] and is_named_for_production(f"{stage.name}.")
            kinds = ("RUN",) * (not is_throwaway) + ("CMD", "ENTRYPOINT") * is_other_target
            for step in (step for step in stage.instructions if step.keyword in kinds):
                text = step.value.partition("\n")[2] or step.value  # A here-document's lines.
                yield Start(Script(text, step.location, folder), name)
        if image.command and not is_development_image(stages[-1].name):
            whole = " ".join(step.value for step in image.command)
            yield Start(Script(whole, image.command[-1].location, folder), name)


def container_starts(project: Project) -> Iterator[Start]:
    for path in (*containers.compose_files(project), *containers.kubernetes_files(project)):
        if is_development_image(path) or is_elsewhere(path):
            continue
        is_plain = "compose" in name_of(path) and not is_named_for_production(path)
        doubt = "the file may be for development only" * is_plain
        for document in _documents(project, path):
            for node in _container_commands(document):
                script = yaml_script(project, path, node, folders_above(path)[0])
                yield Start(script, f"`{name_of(path)}`", doubt)


def _container_commands(node: Yaml) -> Iterator[Yaml]:
    """A service with a profile starts only on request, and a CronJob at no deploy."""
    if node.get("profiles").present or node.get("kind").text == "CronJob":
        return
    parts = [node.get(key) for key in ("entrypoint", "command", "args") if node.get(key).present]
    if parts and not any(part.entries for part in parts):
        words = " ".join(name for part in parts for name in part.names)
        yield parts[0] if len(parts) == 1 and parts[0].text else Yaml(words, parts[-1].line)
    named = (child for key, child in node.entries.items() if not is_elsewhere(key))
    for child in (*node.items, *named):
        yield from _container_commands(child)


def host_starts(project: Project) -> Iterator[Start]:
    for path in shipped(project, project.named("Procfile")):
        for process, command in _PROCESS.findall(project.text(path).decode()):
            if not is_elsewhere(process):
                yield Start(script_in(project, path, command), "the `Procfile`")
    for path in shipped(project, project.named(*_HOST_FILES)):
        if path.endswith(YAML):
            data: Any = [_plain(document) for document in _documents(project, path)]
        else:
            data = json_of(project, path) if path.endswith(".json") else toml_of(project, path)
        if name_of(path) == ".replit":  # The rest of it is for the editor.
            data = (data or {}).get("deployment")
        for command in _host_commands(data, "", name_of(path) == ".replit"):
            script = script_in(project, path, command)
            folder = script.folder.removesuffix(".do/")
            yield Start(script._replace(folder=folder), f"`{name_of(path)}`")


def _host_commands(value: Any, key: str, lists_words: bool) -> Iterator[str]:
    if isinstance(value, str):
        yield from [value] if _COMMAND_KEY.fullmatch(key) else []
    elif isinstance(value, list):
        is_one = lists_words and all(isinstance(word, str) for word in value)
        for item in [" ".join(value)] if is_one else value:
            yield from _host_commands(item, key, lists_words)
    elif isinstance(value, dict) and not is_elsewhere(str(value.get("name", ""))):
        for name, inner in value.items():
            if not is_elsewhere(name) and name not in ("branch-deploy", "emulators"):
                yield from _host_commands(inner, name, lists_words)


def _plain(node: Yaml) -> Any:
    entries = {key: _plain(child) for key, child in node.entries.items()}
    return entries or [_plain(item) for item in node.items] or node.text


def _documents(project: Project, path: str) -> list[Yaml]:
    """The rules on containers list a file that is not understood."""
    try:
        return compose(project.text(path).decode())
    except NotUnderstood:
        return []
