"""Facts about a program, and what is under way while they are computed."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from checkyourself.dataflow.state import Models, Program, Span
from checkyourself.project.facts import Project, fact

P = ParamSpec("P")
T = TypeVar("T")


def program_fact(
    function: Callable[Concatenate[Program, P], T],
) -> Callable[Concatenate[Program, P], T]:
    """As `fact`, for a function of a program."""
    run: Callable[..., T] = function

    @fact
    def of_project(project: Project, models: Models, interpreter: Any, *args: object) -> T:
        return run(Program(project, models, interpreter), *args)

    @functools.wraps(function)
    def remembered(program: Program, /, *args: P.args, **_: P.kwargs) -> T:
        return of_project(*program, *args)

    return remembered


class UnderWay:
    """What is being computed for a project: facts that may be cyclic, and function summaries."""

    def __init__(self) -> None:
        self.facts: set[Hashable] = set()
        self.functions: set[Span] = set()


_UNDER_WAY: WeakKeyDictionary[Project, UnderWay] = WeakKeyDictionary()


def under_way(project: Project) -> UnderWay:
    return _UNDER_WAY.get(project) or _UNDER_WAY.setdefault(project, UnderWay())


def definition_fact(
    function: Callable[Concatenate[Program, P], T],
) -> Callable[Concatenate[Program, P], T | None]:
    """A fact about a definition. None where the scanned code makes one depend on itself."""

    @program_fact
    def alone(program: Program, /, *args: P.args, **options: P.kwargs) -> T:
        state = under_way(program.project)
        outer, state.functions = state.functions, set()
        state.facts.add((function, *args))
        try:
            return function(program, *args, **options)
        finally:
            state.facts.discard((function, *args))
            state.functions = outer

    def unless_cyclic(program: Program, /, *args: P.args, **options: P.kwargs) -> T | None:
        cyclic = (function, *args) in under_way(program.project).facts
        return None if cyclic else alone(program, *args, **options)

    return unless_cyclic
