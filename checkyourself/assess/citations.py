"""Finds the paths that a piece of evidence cites, and whether the project has them.

Evidence is prose. A word is a citation only where it can hardly be anything but a file or a
folder, because a wrong guess would take points from an honest review.
"""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from unicodedata import normalize

_SOURCE = frozenset(
    "js jsx mjs cjs ts tsx mts cts vue svelte astro py rb go rs java kt php cs swift dart ex exs "
    "sql prisma rules tf hcl sh ps1".split()
)
_OTHER = frozenset(
    "md mdx rst txt pdf docx csv json jsonc yml yaml toml ini cfg conf lock xml html css scss "
    "graphql ipynb gradle properties example sample png".split()
)
_FILE_NAMES = frozenset("dockerfile makefile procfile gemfile jenkinsfile codeowners".split())
# Products and calls that are spelt like files.
_NOT_FILES = (
    r"(next|node|nuxt|vue|react|angular|express|nest|ember|solid|three|chart|d3|moment|day|auth"
    r"|nextauth|passport|helmet|stripe|alpine|discord|video|pdf|p5|bcrypt|transformers)\.js"
    r"|(\w*res|\w*req|\w*response|request|express|bodyparser|c|ctx)\.(json|html)"
    r"|(docs|crates)\.rs|(bun|ui\.shadcn)\.sh|(db|prisma|pg|psycopg2?|database)\.sql"
)
# What tools write and git ignores: real on the reviewer's machine, and in no commit.
_UNCOMMITTED = (
    r"(^|/)(node_modules|dist|build|coverage|htmlcov|test-results|\.next|\.venv|\.git)(/|$)"
    r"|\.generated\.|(^|/)(junit[^/]*|coverage)\.xml$"
)
_DOMAIN = r"[\w.-]+\.(com|org|net|io|dev|app|co|ai|sh)/"
_SERVED = ("static", "assets", "_next", "js", "api")
# Evidence may say that a file is not there: "no Dockerfile or fly.toml", "keys.json is ignored".
_DENIED_BEFORE = r"\b(no|not|nor|without|lacks|missing|removed|deleted)( an?| any| the)?( \S+ or)?$"
_DENIED_AFTER = (
    r"(file )?(is |are |was |were |does )?(missing|absent|removed|deleted|untracked|(git-?)?ignored"
    r"|not (exist|present|found|committed|tracked))\b"
)
_LONGEST_PATH = 1024


class ProjectFiles:
    """A citation may leave out leading folders, an extension, brackets and capitals."""

    def __init__(self, paths: Collection[str], prefix: str = "") -> None:
        self._paths = paths
        self._prefix = prefix

    def lacking(self, evidence: str) -> Iterator[str]:
        """The paths that this text cites and the project does not have."""
        for clause in re.split(r"[;,]|\.\s", _without_links(evidence)):
            words = re.findall(r"[^\s\"'`<>|=“”‘’—]+", clause)
            for position, word in enumerate(words):
                path, line = _path_in(word[:_LONGEST_PATH])
                cited = _is_citation(path, line) and (line or not _denied(words, position))
                if cited and path not in self._paths and not self._has(_key(path)):
                    yield path

    def _has(self, key: str) -> bool:
        parts = key.strip("/").split("/")
        if key.startswith("/"):  # It starts with the reviewer's own folders.
            return any("/".join(parts[start:]) in self._whole for start in range(len(parts)))
        if wild := [n for n, part in enumerate(parts) if re.search(r"[*{}…]|\.\.\.", part)]:
            return not wild[0] or "/".join(parts[: wild[0]]) in self._endings
        either = len(parts) > 1 and all("." in part and part in self._endings for part in parts)
        return either or "/".join(parts) in self._endings

    @cached_property
    def _whole(self) -> set[str]:
        rooted = (posixpath.normpath(self._prefix + path) for path in self._paths)
        return set(map(_key, (*self._paths, *rooted)))

    @cached_property
    def _endings(self) -> set[str]:
        names = {name for path in self._whole for name in (path, posixpath.splitext(path)[0])}
        names |= {path[: slash.start()] for path in self._whole for slash in re.finditer("/", path)}
        # Evidence is split at spaces, so each part of a name with spaces stands for it.
        pieces = {piece for name in names for piece in name.split()}
        return pieces | {p[slash.end() :] for p in pieces for slash in re.finditer("/", p)}


def _without_links(text: str) -> str:
    """Drops URLs and the names of calls, and opens Markdown links."""
    words = (word for word in text.replace("](", " ").split() if "://" not in word)
    return " ".join(re.sub(r"(?<=\w)\(", "() ", word) for word in words)


def _path_in(word: str) -> tuple[str, bool]:
    """The word less its punctuation and position, and whether it had a line number."""
    word = word.replace("\\", "/").removeprefix("**").rstrip(".:!?").removesuffix("**")
    word = re.sub(r"^[A-Za-z]:(?=/)|^[a-z]+:(?=[A-Za-z.])", "", word.lstrip("(["))
    if word.endswith("()"):
        return "", False
    path, position = re.split("[:#]", word)[0], re.search(r"(:|#L)\d", word)
    return path.rstrip(")]."), bool(position)


def _key(path: str) -> str:
    return re.sub(r"^(?:(?:\.\.?|[@~])/)+|[()\[\]]", "", normalize("NFC", path).lower())


def _is_citation(path: str, line: bool) -> bool:
    key = _key(path)
    *folders, name = key.split("/")
    stem, _, suffix = name.rpartition(".")
    if not key.strip("/") or re.search(_UNCOMMITTED, key) or re.match(_DOMAIN, key):
        return False
    if key.startswith("/"):  # A route, unless it ends in source code.
        return suffix in _SOURCE and len(folders) > 1 and folders[1] not in _SERVED
    if name in _FILE_NAMES:
        return line or bool(folders) or path in ("Dockerfile", "Makefile")
    if stem and (suffix in _SOURCE or suffix in _OTHER):
        return line or not _is_product(path, folders, name)
    if line and "." in name and suffix.isalpha() and (folders or name.startswith(".")):
        return True
    return _is_folder(path, folders) or (bool(folders) and not name and folders[0] != "api")


def _is_folder(path: str, folders: Sequence[str]) -> bool:
    """Whether what stands before a slash is a folder, and not the first of two words."""
    sure = ("src", "lib", "apps", "packages", ".github")
    nested = ("app", "docs", "tests", "supabase", "server", "backend", "frontend", "infra")
    if path.startswith(("./", "../")) or (folders and folders[0] in sure):
        return True
    return len(folders) > 1 and folders[0] in nested


def _is_product(path: str, folders: Sequence[str], name: str) -> bool:
    """Whether it is "Next.js", "React/Next.js" or "res.json", as opposed to "routes/auth.js"."""
    capital = bool(re.search(r"(^|/)[A-Z]\w*\.js$", path))
    if not folders:
        return capital or bool(re.fullmatch(_NOT_FILES, name))
    listed = capital or bool(re.fullmatch(r"react|vue|node|.*\.js", folders[-1]))
    return listed and bool(re.fullmatch(_NOT_FILES, name)) and not _is_folder(path, folders)


def _denied(words: Sequence[str], position: int) -> bool:
    before = " ".join(words[max(0, position - 4) : position]).lower()
    after = " ".join(words[position + 1 : position + 5]).lower().lstrip("(")
    return bool(re.search(_DENIED_BEFORE, before) or re.match(_DENIED_AFTER, after))
