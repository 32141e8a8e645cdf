"""How a module offers its work to the engine. The catalogue collects what these return."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from checkyourself.model.coverage import Observation, Skipped
from checkyourself.model.finding import Finding
from checkyourself.model.rule import Rule
from checkyourself.project.change import Change
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords

Outcome = Finding | Skipped
FileFunction = Callable[[Project, str], Iterable[Outcome]]
ProjectFunction = Callable[[Project], Iterable[Outcome]]
Selector = Callable[[Project], Iterable[str]]


class FileCheck(NamedTuple):
    rules: tuple[Rule, ...]
    run: FileFunction
    select: Selector | None
    suffixes: tuple[str, ...]
    keywords: Keywords | None
    local: bool
    derived: bool


class ProjectCheck(NamedTuple):
    rules: tuple[Rule, ...]
    run: ProjectFunction
    derived: bool


class ChangeCheck(NamedTuple):
    rules: tuple[Rule, ...]
    run: Callable[[Change], Iterable[Finding]]


class Survey(NamedTuple):
    run: Callable[[Project], Iterable[Observation]]


def file_check(
    *rules: Rule,
    suffixes: tuple[str, ...] = (),
    keywords: Keywords | None = None,
    select: Selector | None = None,
    local: bool = False,
    derived: bool = False,
) -> Callable[[FileFunction], FileCheck]:
    """Runs a function once for each file, and again in a gate only if what it read changed.

    The files are those of `select` (by default, all) that have one of the `suffixes` and hold
    one of the `keywords`, where those are given. Set `local` if the outcome depends on that
    file's path and text alone: a gate then runs it on the commits between its sides too. A file
    that nests too deeply for the function is listed as not understood. Set `derived` if it reads
    handlers: it then runs last, once other cores have followed them.
    """
    return lambda run: FileCheck(rules, run, select, suffixes, keywords, local, derived)


def project_check(*rules: Rule, derived: bool = False) -> Callable[[ProjectFunction], ProjectCheck]:
    """Runs a function once for the whole project."""
    return lambda run: ProjectCheck(rules, run, derived)


def change_check(*rules: Rule) -> Callable[[Callable[[Change], Iterable[Finding]]], ChangeCheck]:
    """Runs a function on both sides of a gate. Whatever it finds is new."""
    return lambda run: ChangeCheck(rules, run)


def survey(run: Callable[[Project], Iterable[Observation]]) -> Survey:
    """Tells what a family examined, for the coverage rows. It never looks at findings.

    A row is Unknown if any survey says `Missing`, or a file was skipped for it. Otherwise it is
    Pass or Finding if one says `Examined`, and NotApplicable if one says `Absent` and the whole
    stack is understood.
    """
    return Survey(run)
