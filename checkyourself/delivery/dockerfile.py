"""Dockerfiles: their stages, and what the final image runs and as whom."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.languages.files import is_shipped
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import name_of
from checkyourself.project.regex import Regex

_NAME = Regex(r"(?i)(?:.+[._-])?(?:docker|container)file|(?:docker|container)file[._-][\w.-]+")
_OTHER_FORMAT = Regex(r"(?i)\.(?:dockerignore|md|txt|json|ya?ml|[cm]?[jt]sx?|py|go|rs|rb|sh|bak)$")
_DIRECTIVE = Regex(r"#\s*(\w+)\s*=\s*(\S+)\s*")
_HEREDOC = Regex(r"""(?:^|\s)\d?<<-?(["']?)([A-Za-z_]\w*)\1(?=\s|$)""")
_VARIABLE = Regex(r"\$(?:(\w+)|\{(\w+)(?::?-([^{}$]*))?\})")
_ASSIGNMENT = Regex(r"""(?:^|\s)(\w+)=("[^"]*"|'[^']*'|\S*)""")
_KEYWORDS = frozenset(
    "ADD ARG CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL MAINTAINER ONBUILD RUN SHELL "
    "STOPSIGNAL USER VOLUME WORKDIR".split()
)


class Instruction(NamedTuple):
    keyword: str
    # On one line, here-documents aside. The exec form `["a", "b"]` reads `a b`. Variables with
    # a known value are filled in for FROM and USER.
    value: str
    location: Location


class Stage(NamedTuple):
    name: str
    # An image, or the name of an earlier stage.
    base: str
    location: Location
    instructions: tuple[Instruction, ...]


class Image(NamedTuple):
    """What a plain `docker build` makes: the last stage, with the stages that it extends."""

    base: str
    location: Location
    instructions: tuple[Instruction, ...]
    user: Instruction | None
    # The ENTRYPOINT and the CMD in force, in that order.
    command: tuple[Instruction, ...]


class Dockerfile(NamedTuple):
    stages: tuple[Stage, ...] = ()
    # Why it was not understood, and where.
    problem: str = ""
    problem_line: int = 0


@fact
def dockerfiles(project: Project) -> tuple[str, ...]:
    """The project's own Dockerfiles, development ones included."""
    named = (path for path in project.paths if "erfile" in path.lower())
    return tuple(
        path
        for path in named
        if _NAME.fullmatch(name_of(path))
        and not _OTHER_FORMAT.search(path)
        and is_shipped(project, path)
    )


@fact
def read_dockerfile(project: Project, path: str) -> Dockerfile:
    heads: list[Instruction] = []
    bodies: list[list[Instruction]] = []
    arguments: dict[str, str] = {}
    for instruction in _instructions(path, project.text(path).decode()):
        keyword, value, location = instruction
        if keyword not in _KEYWORDS:
            template = keyword.startswith(("{", "<%", "$"))
            cause = "it is a template" if template else "a line is not a Dockerfile instruction"
            return Dockerfile(problem=cause, problem_line=location.line)
        if keyword == "FROM":
            heads.append(instruction._replace(value=_expanded(value, arguments)))
            bodies.append([])
        elif bodies:
            bodies[-1].append(instruction)
        elif keyword == "ARG":
            arguments |= _assignments(instruction, arguments)
    stages = (_stage(head, body, arguments) for head, body in zip(heads, bodies, strict=True))
    return Dockerfile(tuple(stages))


@fact
def final_image(project: Project, path: str) -> Image | None:
    """None if the file has no stage or was not understood."""
    stages = read_dockerfile(project, path).stages
    if not stages:
        return None
    chain = [stages[-1]]
    for stage in reversed(stages[:-1]):
        if stage.name and stage.name == chain[-1].base.lower():
            chain.append(stage)
    last: dict[str, Instruction] = {}
    for stage in reversed(chain):
        own = {instruction.keyword: instruction for instruction in stage.instructions}
        if "ENTRYPOINT" in own:  # Docker then forgets an inherited CMD.
            last.pop("CMD", None)
        last |= own
    return Image(
        chain[-1].base,
        chain[0].location,
        tuple(instruction for stage in reversed(chain) for instruction in stage.instructions),
        last.get("USER"),
        tuple(last[keyword] for keyword in ("ENTRYPOINT", "CMD") if keyword in last),
    )


def _stage(head: Instruction, body: list[Instruction], arguments: dict[str, str]) -> Stage:
    words = [word for word in head.value.split() if not word.startswith("--")] or [""]
    name = words[2].lower() if len(words) > 2 and words[1].upper() == "AS" else ""
    variables, instructions = dict(arguments), []
    for instruction in body:
        if instruction.keyword in ("ARG", "ENV"):
            variables |= _assignments(instruction, variables)
        elif instruction.keyword == "USER":
            instruction = instruction._replace(value=_expanded(instruction.value, variables))
        instructions.append(instruction)
    return Stage(name, words[0], head.location, tuple(instructions))


def _assignments(instruction: Instruction, known: dict[str, str]) -> dict[str, str]:
    name, _, rest = instruction.value.partition(" ")
    spaced = instruction.keyword == "ENV" and "=" not in name
    pairs = [(name, rest.strip())] if spaced else _ASSIGNMENT.findall(instruction.value)
    # Only names of images and users are wanted, and values can double with each line.
    return {name: _expanded(value, known)[:256] for name, value in pairs}


def _expanded(text: str, variables: dict[str, str]) -> str:
    filled = _VARIABLE.compiled.sub(lambda m: variables.get(m[1] or m[2]) or m[3] or m[0], text)
    return filled.replace('"', "").replace("'", "")


def _instructions(path: str, text: str) -> Iterator[Instruction]:
    escape = _escape_character(text)
    lines = enumerate(text.split("\n"), 1)
    parts: list[str] = []
    first = 0
    for number, line in lines:
        line = line.rstrip()
        if not line or line.lstrip().startswith("#"):
            continue
        first = first if parts else number
        parts.append(line.removesuffix(escape))
        if not line.endswith(escape):
            yield _instruction("".join(parts), Location.of_line(path, first), lines)
            parts = []
    if "".join(parts).strip():
        yield _instruction("".join(parts), Location.of_line(path, first), lines)


def _instruction(line: str, location: Location, rest: Iterator[tuple[int, str]]) -> Instruction:
    keyword, *words = line.split()
    keyword, value = keyword.upper(), " ".join(words)
    parts = [_shell_form(value)]
    if keyword in ("RUN", "COPY", "ADD", "ONBUILD"):
        for _, marker in _HEREDOC.findall(value):
            for _, body_line in rest:
                if body_line.strip() == marker:
                    break
                parts.append(body_line)
    return Instruction(keyword, "\n".join(parts), location)


def _shell_form(value: str) -> str:
    try:
        return " ".join(json.loads(value)) if value.startswith("[") else value
    except (ValueError, TypeError, RecursionError):
        return value


def _escape_character(text: str) -> str:
    for line in text.split("\n", 4)[:4]:
        directive = _DIRECTIVE.fullmatch(line)
        if not directive:
            break
        if directive[1].lower() == "escape" and directive[2] == "`":
            return "`"
    return "\\"
