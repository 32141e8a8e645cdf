"""Every rule, check and survey, found at the top level of the families' modules."""

import importlib
import os
from functools import cache
from typing import NamedTuple

from checkyourself.model.rule import Rule
from checkyourself.rules.checks import ChangeCheck, FileCheck, ProjectCheck, Survey


class Family(NamedTuple):
    """A package of rules. Its docstring gives the title and the introduction of its docs."""

    name: str
    title: str
    introduction: str
    rules: tuple[Rule, ...]
    checks: tuple[FileCheck | ProjectCheck, ...]
    surveys: tuple[Survey, ...]
    change_checks: tuple[ChangeCheck, ...]


@cache
def families() -> tuple[Family, ...]:
    folder = os.path.dirname(__file__)
    names = (n for n in os.listdir(folder) if os.path.isfile(f"{folder}/{n}/__init__.py"))
    return tuple(_load(name) for name in sorted(names))


@cache
def all_rules() -> dict[str, Rule]:
    return {rule.id: rule for family in families() for rule in family.rules}


@cache
def all_checks() -> tuple[FileCheck | ProjectCheck, ...]:
    return tuple(check for family in families() for check in family.checks)


@cache
def all_surveys() -> tuple[Survey, ...]:
    return tuple(survey for family in families() for survey in family.surveys)


def rules_of_change() -> set[str]:
    """The ids of those that read both sides."""
    return {id for id, rule in all_rules().items() if rule.of_change}


def _load(name: str) -> Family:
    package = importlib.import_module(f"{__package__}.{name}")
    files = sorted(os.listdir(package.__path__[0]))
    names = (file[:-3] for file in files if file.endswith(".py") and file != "__init__.py")
    modules = (importlib.import_module(f"{package.__name__}.{module}") for module in names)
    members = {id(v): v for module in modules for v in vars(module).values()}.values()
    checks = tuple(member for member in members if isinstance(member, FileCheck | ProjectCheck))
    change_checks = tuple(member for member in members if isinstance(member, ChangeCheck))
    rules = {rule.id: rule for check in checks for rule in check.rules}
    rules |= {rule.id: rule for check in change_checks for rule in check.rules}
    title, _, introduction = (package.__doc__ or "").partition("\n\n")
    return Family(
        name,
        title.rstrip("."),
        introduction.strip(),
        tuple(sorted(rules.values(), key=lambda rule: (rule.severity, rule.id))),
        checks,
        tuple(member for member in members if isinstance(member, Survey)),
        change_checks,
    )
