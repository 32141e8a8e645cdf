"""One statement or one function that opens several tables is one finding."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeVar

from checkyourself.database.bodies import functions_called
from checkyourself.database.catalog import Catalog, Function, Policy
from checkyourself.model.coverage import Skipped
from checkyourself.model.finding import Finding, Location
from checkyourself.model.rule import fingerprint_of
from checkyourself.model.wording import unformatted
from checkyourself.project.facts import Project
from checkyourself.rules.roots import root_like

Outcome = TypeVar("Outcome", Finding, Finding | Skipped)


def by_statement(project: Project, outcomes: Sequence[Outcome]) -> Iterator[Outcome]:
    """A loop over tables, or a grant on all of them, is the place of each one's finding."""
    places = {(f.location, f.place) for f in outcomes if isinstance(f, Finding)}
    tables = Counter(location for location, _ in places)
    for found in outcomes:
        if isinstance(found, Finding) and found.location and tables[found.location] > 1:
            line = project.text(found.path).split(b"\n")[found.location.line - 1].decode()
            if not found.root and ";" not in line.partition("--")[0].strip().removesuffix(";"):
                title = "One statement opens several tables"
                root = _root(found, found.location, unformatted(line), title)
                fix = f"Correct this statement, and mend each table. For the first: {found.fix}"
                yield found._replace(root=root._replace(fix=fix))
                continue
        yield found


def by_function(finding: Finding, function: Function, flaw: str, fix: str) -> Finding:
    """The finding, as one of those that a flaw in this function causes."""
    root = _root(finding, function.origin.location, str(function.name), f"`{function.name}` {flaw}")
    return finding._replace(root=root._replace(fix=fix))


def sole_function(catalog: Catalog, policy: Policy) -> Function | None:
    """The function that a policy leaves its whole decision to, as in `using (is_staff())`."""
    conditions = {unformatted(text).lower() for text in (policy.using, policy.check) if text}
    for function in functions_called(catalog, f"{policy.using} {policy.check}"):
        own = {"select", function.name.schema, function.name.name.lower()}
        if all(own.issuperset(condition.split()) for condition in conditions):
            return function
    return None


def _root(part: Finding, location: Location, subject: str, title: str) -> Finding:
    root = root_like(part, title, fingerprint_of("cause", subject))
    return root._replace(evidence=(str(location),), location=location)
