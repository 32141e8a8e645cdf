"""Data that does not outlast the server's process."""

from collections.abc import Iterator

from checkyourself.access.memory import Addition, kept_in_memory
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import first_few
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check

DATA_IN_MEMORY = Rule(
    id="data-in-memory",
    title="The app's data is kept only in memory",
    severity=Severity.P1,
    surface="S06",
    risk="Every deploy, crash or restart erases it, and a second instance of the server does not "
    "see it at all.",
    fix="Keep these records in a database, and read them from there.",
    verify="Add a record and restart the server: the record is still there.",
    fires_on="A handler that adds accounts, orders, bookings or payments to a list or a map of the "
    "server's, and reaches no database or file.",
    quiet_on="Caches in front of a store, a fallback beside a database, lists of who is online, "
    "variables of one request, and mock servers for development.",
    concept="Durable storage",
)


@project_check(DATA_IN_MEMORY, derived=True)
def unsaved_records(project: Project) -> Iterator[Finding]:
    """One finding for each file that holds such collections."""
    by_file: dict[str, dict[str, tuple[Addition, str]]] = {}
    for addition, handler in kept_in_memory(project):
        kept = by_file.setdefault(addition.location.path, {})
        kept.setdefault(addition.name, (addition, handler.label))
    for kept in by_file.values():
        found = sorted(kept.values(), key=lambda pair: pair[0].location)
        names = first_few([f"`{one.name}`" for one, _ in found], 3)
        yield DATA_IN_MEMORY.finding(
            found[0][0].location,
            "records",
            title=f"The server keeps {names} only in memory",
            evidence=(f"{one.location} `{label}` adds to `{one.name}`" for one, label in found),
            members=(DATA_IN_MEMORY.member(one.name, one.name, one.location) for one, _ in found),
        )
