"""What the condition of a branch tests, and what it suggests to pass one that denies."""

from checkyourself.dataflow import comparisons
from checkyourself.dataflow.effects import (
    CHOSEN,
    FROM_CALLER,
    KNOWS_SECRET,
    PLAUSIBLE,
    SIGNED,
    SIGNED_IN,
    UNPROVEN,
    Act,
    Field,
    Origins,
    Proof,
    Proofs,
    Site,
    Source,
)
from checkyourself.dataflow.state import Mode, Walk
from checkyourself.dataflow.values import Value, proven, truth
from checkyourself.languages.ir import Node, Op
from checkyourself.vocabulary import words

_OF_A_FILE = (
    "type mimetype content_type contentType fileType name filename fileName originalname".split()
)
_PATHS = tuple(
    f"route.{name}"
    for name in "path pathname route originalUrl endpoint blueprint url_rule resolver_match".split()
)
_is_getter = words.Words("^(?:get|find|fetch|load|read|select|query|json|to)")


def examine(walk: Walk, branch: Node, value: Value) -> Proofs:
    """Records what a condition tests. Returns what passing it suggests, beyond what it proves."""
    if walk.mode is Mode.SETUP or not (value.origins or branch.text):
        return UNPROVEN
    site = walk.site(branch)
    note_role(walk, value, site)
    if branch.op is Op.IF and any(
        o.source is Source.TYPED and o.last in _OF_A_FILE for o in value.origins
    ):
        walk.record(Act.VALUE_TEST, "file type", site, (Field("", value.origins),))
    if value.comes_from(Source.ROW):
        walk.record(Act.STATE_TEST, "", site, (Field("", value.origins),))
    if truth(value) is not None or not branch.text:
        return UNPROVEN
    unread = [origin.name for origin in value.origins if origin.source is Source.UNREAD]
    is_verdict = branch.parts[0].op is not Op.COMPARE
    if walk.verified and is_verdict and (not value.origins or not all(map(_is_getter, unread))):
        walk.record(Act.ROLE_TEST, "admin", site)  # Some permission, of a kind that was not read.
    known = proven(value, branch.text == "else") or UNPROVEN
    return UNPROVEN if Proof.OPTIONAL in known else _passed(walk, value.origins, site)


def note_role(walk: Walk, value: Value, site: Site) -> None:
    """A role matters only if it is the caller's: from the session, or from a row found by it."""
    origins = value.origins
    if not value.comes_from(Source.SESSION) and not (
        walk.verified and value.comes_from(Source.ROW, Source.UNREAD)
    ):
        return
    named = [o.name for o in origins if o.source in (Source.SESSION, Source.ROW, Source.UNREAD)]
    if value.comes_from(Source.ADMIN) or any(map(words.is_admin_name, named)):
        walk.record(Act.ROLE_TEST, "admin", site, (Field("", origins),))
    elif any(map(words.is_role_name, named)):
        walk.record(Act.ROLE_TEST, "role", site, (Field("", origins),))


def _passed(walk: Walk, origins: Origins, site: Site) -> Proofs:
    """A branch turns the caller away, so its condition is meant as a check."""
    sent = sorted(origin.name for origin in origins if origin.source in FROM_CALLER)
    credentials = list(filter(words.is_credential_name, sent))
    sources = {origin.source for origin in origins}
    if sources.issubset(CHOSEN):
        if credentials:
            walk.record(Act.PRESENCE_TEST, credentials[0], site)
        return UNPROVEN
    if Source.SESSION in sources:
        return SIGNED_IN
    if sent and comparisons.holds_secret(origins) and Source.REMOTE not in sources:
        return SIGNED if any(map(comparisons.is_signature, sent)) else KNOWS_SECRET
    if Source.PARTLY_CHECKED in sources:
        return PLAUSIBLE
    if Source.ROW in sources and not credentials:
        return UNPROVEN
    unread = sorted(origin.name for origin in origins if origin.source is Source.UNREAD)
    if credentials or (unread and sources.isdisjoint((Source.REMOTE, Source.MODEL, Source.ERROR))):
        walk.record(Act.GUARD, unread[0] if unread else "", site)
        return PLAUSIBLE
    return UNPROVEN


def allow_for_route_tests(walk: Walk, first: int) -> None:
    """Middleware that guards some paths may guard this one, if its test could not be decided."""
    steps = walk.steps[first:]
    tested = {o.name for s in steps if s.act is Act.VALUE_TEST for o in s.keys[0].origins}
    if not tested.isdisjoint(_PATHS) and any(step.act is Act.GUARD for step in steps):
        walk.prove(PLAUSIBLE)
