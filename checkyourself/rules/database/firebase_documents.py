"""Firestore rules that let a document's creator set what others go by."""

from collections.abc import Iterator

from checkyourself.access.tables.documents import chosen_at_creation
from checkyourself.database.firebase.conditions import ways_through
from checkyourself.database.firebase.grants import Allow
from checkyourself.database.firebase.paths import place_of
from checkyourself.database.firebase.rulesets import Ruleset, collection_of, rulesets
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check
from checkyourself.rules.database.firebase import FIREBASE_OPEN, open_firebase_rules
from checkyourself.rules.database.wording import in_code


@project_check(FIREBASE_OPEN)
def documents_too_open(project: Project) -> Iterator[Finding]:
    stores = [ruleset for ruleset in rulesets(project) if ruleset.service == "Firestore"]
    known = open_firebase_rules.run(project) if stores else ()
    grave = (f for f in known if isinstance(f, Finding) and f.severity <= Severity.P1)
    blocked = {f.place for f in grave if any(m.name.endswith("create") for m in f.members)}
    for ruleset in stores:
        found: dict[str, Finding] = {}
        for allow in ruleset.allows:
            is_named = "create" in allow.methods and collection_of(allow)
            if is_named and place_of(ruleset, allow) not in blocked:
                for finding in _set(project, ruleset, allow):
                    found.setdefault(finding.place, finding)
        yield from found.values()


def _set(project: Project, ruleset: Ruleset, allow: Allow) -> Iterator[Finding]:
    ways = ways_through(allow.condition, True, "create")
    chosen = chosen_at_creation(project, ruleset, allow, ways)
    if not chosen:
        return
    gain, fields = chosen
    location, place = Location.of_line(ruleset.path, allow.line), place_of(ruleset, allow)
    yield FIREBASE_OPEN.finding(
        location,
        f"{place} {gain}",
        title=f"Users can {gain} by setting {in_code(list(fields))} in `{allow.path}`",
        severity=Severity.P1,
        risk=f"The rule lets a user create the document with any {in_code(list(fields))}, and "
        "others then go by it.",
        fix="Test the starting status in the `create` rule. Where there is a price, create the "
        "document in a Cloud Function that looks it up.",
        evidence=dict.fromkeys((str(location), *(f"{at} creates it" for at in fields.values()))),
        place=f"{place} {gain}",
        members=(FIREBASE_OPEN.member(field, field) for field in fields),
    )
