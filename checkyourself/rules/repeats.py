"""Causes that show only among the findings of several checks, such as one key in many places."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from checkyourself.model.finding import Finding, by_priority
from checkyourself.model.rule import Rule, fingerprint_of
from checkyourself.project.paths import name_of
from checkyourself.rules.database.open_policies import PUBLIC_READ, WRITE_ALWAYS_TRUE
from checkyourself.rules.handlers.access_rules import (
    AUTH_DISABLED,
    NO_AUTH,
    OPEN_MODEL,
    SUPPLIED_IDENTITY,
)
from checkyourself.rules.handlers.causes import ANY_USERS_ID
from checkyourself.rules.handlers.hygiene import PASSWORD_HASH
from checkyourself.rules.handlers.inputs import UPLOAD
from checkyourself.rules.release.advisories import VULNERABLE_DEPENDENCY
from checkyourself.rules.roots import root_like
from checkyourself.rules.secrets.env_files import ENV_FILE_COMMITTED
from checkyourself.rules.secrets.exposed import SECRET_EXPOSED, SECRET_LIKE_ASSIGNMENT
from checkyourself.rules.secrets.fallback import SECRET_FALLBACK

Group = Sequence[Finding]
# Findings, and the root that they share.
Cause = tuple[Group, Finding]

_UNTRACK = (
    "Stop tracking the file with `git rm --cached`, and add it to .gitignore. Git keeps every old "
    "version, so replace each secret, and set the new values in your host's settings."
)


def with_shared_roots(findings: Sequence[Finding]) -> list[Finding]:
    """A root that a rule gave stays. A lone finding gets one too, so that its waiver lasts."""
    roots = {(f.root.fingerprint, f.root.location) for f in findings if f.root}
    ranked = sorted(findings, key=by_priority)
    found = {f.id: f for f in ranked if (f.fingerprint, f.location) not in roots}
    for causes in _CAUSES:
        for parts, root in causes(list(found.values())):
            found |= {part.id: part._replace(root=root) for part in parts if not part.root}
    return [found.get(finding.id, finding) for finding in findings]


def _env_files(findings: Group) -> Iterator[Cause]:
    secrets = _rootless(findings, ENV_FILE_COMMITTED, SECRET_EXPOSED)
    for parts in _grouped(secrets, lambda finding: finding.path):
        for file in _rootless(parts, ENV_FILE_COMMITTED)[:1]:
            root = _root(file, file.path, f"`{name_of(file.path)}` is committed with secrets in it")
            keys = _rootless(parts, SECRET_EXPOSED)
            steps = (f"{key.title}. {key.fix.partition(', and keep')[0]}." for key in keys)
            yield parts, root._replace(fix=" ".join([_UNTRACK, *_once(steps)]))


def _secrets(findings: Group) -> Iterator[Cause]:
    written = _rootless(findings, SECRET_EXPOSED, SECRET_LIKE_ASSIGNMENT)
    for parts in _grouped(written, lambda finding: finding.hides):
        yield parts, _root(parts[0], min(part.fingerprint for part in parts), parts[0].title)


def _same_subjects(findings: Group) -> Iterator[Cause]:
    """One setting's default in several files, or one package in several manifests."""
    same = _rootless(findings, SECRET_FALLBACK, VULNERABLE_DEPENDENCY)
    for parts in _grouped(same, lambda finding: (finding.fingerprint, finding.title)):
        first = parts[0]
        yield parts, _root(first, f"{first.fingerprint} {first.title}", first.title)


def _open_entries(findings: Group) -> Iterator[Cause]:
    """One check of the caller closes all that an entry point lets strangers do."""
    rules = {rule.id for rule in (NO_AUTH, AUTH_DISABLED, OPEN_MODEL, SUPPLIED_IDENTITY)}
    opened = (f for f in findings if f.rule in rules and f.place and f.root != ANY_USERS_ID)
    for parts in _grouped(opened, lambda finding: (finding.path, finding.place)):
        first = parts[0]
        own = _root(first, f"{first.path} {first.place}", first.title)._replace(
            place=first.place, fix=_fixes(parts)
        )
        yield parts, next((part.root for part in parts if part.root), own)


def _open_policies(findings: Group) -> Iterator[Cause]:
    """A policy for all commands opens a table to readers as well as to writers."""
    opened = _rootless(findings, WRITE_ALWAYS_TRUE, PUBLIC_READ)
    for parts in _grouped(opened, lambda finding: (finding.location, finding.place)):
        for write in _rootless(parts, WRITE_ALWAYS_TRUE)[:1]:
            root = _root(write, f"{write.path} {write.fingerprint}", write.title)
            yield parts, root._replace(place=write.place)


def _hashes(findings: Group) -> Iterator[Cause]:
    for parts in _grouped(_rootless(findings, PASSWORD_HASH), lambda f: f.fingerprint):
        yield parts, _root(parts[0], parts[0].fingerprint, PASSWORD_HASH.title)


def _uploads(findings: Group) -> Iterator[Cause]:
    for parts in _grouped(_rootless(findings, UPLOAD), lambda finding: finding.location):
        first = parts[0]
        yield parts, _root(first, f"{first.path} {first.fingerprint}", UPLOAD.title)


_CAUSES = _env_files, _secrets, _same_subjects, _open_entries, _open_policies, _hashes, _uploads


def _rootless(findings: Group, *rules: Rule) -> list[Finding]:
    ids = {rule.id for rule in rules}
    return [finding for finding in findings if finding.rule in ids and not finding.root]


def _grouped(findings: Iterable[Finding], key: Callable[[Finding], Hashable]) -> list[Group]:
    groups: dict[Hashable, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(key(finding), []).append(finding)
    return [parts for shared, parts in groups.items() if shared]


def _once(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))


def _fixes(parts: Group) -> str:
    sentences = (one.removesuffix(".") for part in parts for one in part.fix.split(". "))
    return f"{'. '.join(_once(sentences))}."


def _root(part: Finding, subject: str, title: str) -> Finding:
    """It has an id of its own and no place, so that a part's waiver covers no other part."""
    root = root_like(part, title, fingerprint_of("repeat", f"{part.rule} {subject}"))
    return root._replace(fix=part.fix, secret=part.secret)
