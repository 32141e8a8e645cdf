"""Every command that a deploy runs, through the scripts that it calls."""

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from checkyourself.delivery import shell
from checkyourself.delivery.deploys import jobs, starts
from checkyourself.delivery.deploys.starts import Script, Start, script_in
from checkyourself.model.finding import Location
from checkyourself.project.data import json_of, strings, table
from checkyourself.project.facts import Project, fact
from checkyourself.project.manifests import Package, packages
from checkyourself.project.paths import CODE, folders_above, name_of
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import deploys as words

_MAX_SCRIPTS = 2000
_MAX_DEPTH = 40
_MAX_WORDS = 60
_SAYS_ONLY = ("echo", "printf", "grep", "cat", "chmod", "cp", "mv", "sed", "git", "ls", "exit")
_MANAGERS = ("npm", "pnpm", "yarn", "bun", "turbo", "lerna")
_MANY = ("run-s", "run-p", "npm-run-all")
_PICKS_PACKAGE = ("-w", "--workspace", "workspace", "--filter", "-F", "--prefix", "-C", "--cwd")
_EVERY_PACKAGE = frozenset(("-r", "--recursive", "--workspaces", "turbo", "lerna"))
_RUNNERS = Regex(r"node|nodemon|tsx|ts-node|bun|deno|python[\d.]*|pm2(?:-runtime)?|forever")
_SERVERS = ("gunicorn", "uvicorn", "hypercorn", "daphne", "granian", "waitress-serve")
_INNER = Regex(
    r"""(?:^|[ /])(?:(?:ba|a|z)?sh(?: -\w+)* -\w*c|ssh(?: [^\s"']+)+|concurrently) (.*)""",
    linear=True,
)
_QUOTED = Regex(r""""([^"]*)"|'([^']*)'""")
_SEED_SETTING = Regex(r"""\bseed: *["'`]([^"'`\n]+)""")
_BUILT = Regex(r"^(?:dist|build|out)/(?:src/)?")


class Command(NamedTuple):
    # On one line, with no quotes.
    text: str
    location: Location
    start: Start
    # Why it may not run in production.
    doubt: str
    # The code that it runs, if any.
    program: str = ""
    # Whether that is run as the main program, and not imported by a server.
    is_main: bool = True


@fact
def deploy_commands(project: Project) -> tuple[Command, ...]:
    finders = (
        *(starts.package_starts, starts.host_starts, starts.image_starts, starts.container_starts),
        *(jobs.workflow_starts, jobs.gitlab_starts),
    )
    walk = _Walk(project)
    found = sorted((start for find in finders for start in find(project)), key=lambda s: s.doubt)
    return tuple(command for s in found for command in walk.through(s.script, s, s.doubt))


def _ends_in_production(tests: list[str], status: list[str]) -> bool:
    """Of an `exit` behind these doubtful tests. A plain one makes a switch of what follows."""
    is_plain = status in ([], ["0"])
    return not tests or (is_plain and any(map(words.asks_for_more, tests)))


class _Walk:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._packages = [p for p in packages(project) if p.ecosystem == "npm"]
        self._seen: set[tuple[Script, str, str]] = set()
        # The package scripts under way. One that calls itself would gain arguments without end.
        self._open: list[tuple[str, str]] = []

    def through(
        self, script: Script, start: Start, doubt: str, function: str = ""
    ) -> Iterator[Command]:
        is_spent = len(self._seen) > _MAX_SCRIPTS or len(self._open) > _MAX_DEPTH
        if is_spent or (script, doubt, function) in self._seen:
            return
        self._seen.add((script, doubt, function))
        steps, folder = list(shell.steps(script.text)), script.folder
        functions = {step.function for step in steps}
        for step in (step for step in steps if step.function == function):
            text = step.command.replace('"', "").replace("'", "")
            first, *rest = text.split() or [""]
            tests = [test for test in step.tests if not words.holds_in_production(test)]
            if first == "cd" and rest:
                folder = f"{posixpath.normpath(folder + rest[0])}/".removeprefix("./")
            if first == "exit" and _ends_in_production(tests, rest):
                return
            if (
                first in _SAYS_ONLY
                or any(map(words.is_switch, tests))
                or words.aims_elsewhere(step.whole)
            ):
                continue
            why = doubt or (f"it runs only if `{tests[0]}`" if tests else "")
            line = script.location.line + step.line * script.has_lines
            here = Script(text, Location.of_line(script.location.path, line), folder)
            if first and first in functions:
                yield from self.through(script, start, why, first)
                continue
            inner = None
            for inner in self._called(here, step.command):
                yield from self.through(inner, start, why)
            if inner is None:
                yield Command(text, here.location, start, why, *self._program(here))

    def _called(self, here: Script, written: str) -> Iterator[Script]:
        if inner := _INNER.search(written):
            texts = ["".join(found) for found in _QUOTED.findall(inner[1])] or [inner[1]]
            spelt = (f"npm run {t[4:]}" if t.startswith("npm:") else t for t in texts)
            yield from (here._replace(text=text) for text in spelt)
            return
        parts = here.text.split()[:_MAX_WORDS]
        for position, word in enumerate(parts):
            rest = parts[position + 1 :]
            if word in (*_MANAGERS, *_MANY):
                yield from self._package_scripts(here, word, rest)
            elif word == "make":
                yield from self._targets(here, rest)
            elif word == "prisma" and rest[:2] == ["db", "seed"]:
                yield from self._seed(here)
            elif (path := self._file(here, word)) and self._is_shell(path):
                text = self._project.text(path).decode()
                yield Script(text, Location(path), here.folder, has_lines=True)
                if rest and 'exec "$@"' in text:  # An image's entry point goes on to its command.
                    yield here._replace(text=" ".join(rest))

    def _package_scripts(self, here: Script, tool: str, given: list[str]) -> Iterator[Script]:
        rest: list[str] = []
        picked = ""
        pending = iter(word for part in given for word in part.split("=", part.startswith("--")))
        for word in pending:
            if word in _PICKS_PACKAGE:
                picked = next(pending, "").removeprefix("./").strip("./^")
            elif rest or not (word.startswith("-") or word in ("run", "run-script")):
                rest.append(word)
        is_many = tool in (*_MANY, "turbo")
        wanted = (
            rest if is_many else [f"{when}{n}" for n in rest[:1] for when in ("pre", "", "post")]
        )
        more = "" if is_many else "".join(f" {word}" for word in rest[1:] if word != "--")
        everywhere = not _EVERY_PACKAGE.isdisjoint((tool, *given))
        for package in self._packages_meant(here.folder, picked, everywhere):
            for name, text in package.scripts:
                is_wanted = any(fnmatchcase(name, pattern) for pattern in wanted)
                if is_wanted and (package.manifest, name) not in self._open:
                    hints = f'"{name}":', f'"{name}"'
                    text += more * (name == rest[0])
                    self._open.append((package.manifest, name))
                    yield script_in(self._project, package.manifest, text, *hints)
                    self._open.pop()

    def _packages_meant(self, folder: str, picked: str, everywhere: bool) -> list[Package]:
        if picked or everywhere:
            return [
                package
                for package in self._packages
                if not picked
                or picked in (package.name, name_of(package.name))
                or f"/{package.folder}".endswith(f"/{picked}/")
            ]
        by_folder = {package.folder: package for package in self._packages}
        return [by_folder[above] for above in folders_above(folder) if above in by_folder][:1]

    def _targets(self, here: Script, names: list[str]) -> Iterator[Script]:
        path = self._file(here, "Makefile")
        lines = self._project.text(path).decode().split("\n") if path else []
        target = ""
        for number, line in enumerate(lines, 1):
            head, colon, needs = line.partition(":")
            target = head.strip() if colon and not line.startswith("\t") else target
            if target in names and (colon or line.startswith("\t")):
                text = line.lstrip("\t@-") if line.startswith("\t") else f"make {needs}"
                yield Script(text.replace("$(MAKE)", "make"), Location(path, number), here.folder)

    def _seed(self, here: Script) -> Iterator[Script]:
        for package in self._packages_meant(here.folder, "", everywhere=False):
            listed = table(json_of(self._project, package.manifest), "prisma").get("seed")
            config = self._project.text(f"{package.folder}prisma.config.ts").decode()
            for text in (*strings(listed), *_SEED_SETTING.findall(config)):
                yield here._replace(text=text, folder=package.folder)

    def _file(self, here: Script, word: str) -> str:
        """An image copies a file to a place of its own, so its name alone may have to do."""
        near = (posixpath.normpath(above + word) for above in folders_above(here.folder))
        if found := next(filter(self._project.exists, near), ""):
            return found
        same = self._project.named(name_of(word)) if word.endswith(".sh") else ()
        inside = [path for path in same if path.startswith(here.folder)] or same
        return inside[0] if len(inside) == 1 else ""

    def _is_shell(self, path: str) -> bool:
        first = self._project.text(path)[:80].partition(b"\n")[0]
        return path.endswith(".sh") or (first.startswith(b"#!") and b"sh" in first)

    def _program(self, here: Script) -> tuple[str, bool]:
        parts = here.text.split()
        for position, word in enumerate(map(name_of, parts)):
            if word in _SERVERS or _RUNNERS.fullmatch(word):
                for argument in (part for part in parts[position + 1 :] if part[0] != "-"):
                    if path := self._code(here, argument):
                        return path, word not in _SERVERS and ":" not in argument
        return "", False

    def _code(self, here: Script, word: str) -> str:
        """A file, the source of a built one, or a Python module."""
        word = word.partition(":")[0].removeprefix("./").removeprefix("/app/")
        stem = posixpath.splitext(word)[0] if word.endswith(CODE) else word
        source = _BUILT.sub("", stem)
        stems = (stem, source, f"src/{source}", f"server/{source}", stem.replace(".", "/"))
        names = (one + suffix for one in dict.fromkeys(stems) for suffix in CODE)
        return next(filter(None, (self._file(here, name) for name in names)), "")
