"""Picks the neighbours whose guard an open handler should get."""

from collections import Counter
from collections.abc import Iterator

from checkyourself.access import purpose
from checkyourself.access.callers import Call, calls_of
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers, handlers_in
from checkyourself.access.protections import Protections
from checkyourself.dataflow.effects import Action, Effect, Refusal
from checkyourself.dataflow.guards import GuardKind
from checkyourself.fixes.guards import audience
from checkyourself.fixes.guards.attached import Borrowed, attached
from checkyourself.fixes.guards.code import Code, code_of
from checkyourself.fixes.guards.prologue import prologue
from checkyourself.fixes.proposal import Offer, Proposal
from checkyourself.model.finding import Finding
from checkyourself.project.facts import Project
from checkyourself.project.paths import folders_above
from checkyourself.project.regex import Regex

_RANKS = frozenset((GuardKind.ROLE, GuardKind.PERMISSION))
_HEADER = Regex(r"(?i)authorization|bearer")
_COOKIE = Regex(r"(?i)cookie")
_MOST_NEIGHBOURS = 24
_MOST_TRIED = 3


def guard_handler(project: Project, finding: Finding, any_rank: bool = False) -> Iterator[Offer]:
    """With `any_rank`, a test of a role is tried too where a sign-in does not clear the finding."""
    named = (h for h in handlers_in(project, finding.path) if h.label == finding.place)
    handler = next(named, None)
    target = code_of(project, handler) if handler else None
    if not handler or not target:
        return
    if handler.anywhere.attempted and not any_rank:
        yield "It has a check already, which covers only some paths or could not be confirmed."
        return
    calls = calls_of(project, handler)
    if objection := audience.objection(project, handler, calls) or _run_by_others(target):
        yield objection
        return
    of_users = audience.of_users(project, calls)
    if of_users and audience.needs_rank(handler):
        yield (
            "Anyone can sign up, so it needs more than a user, but it is not only for "
            f"administrators: {audience.places(of_users)} calls it. Who may?"
        )
        return
    with_rank = audience.needs_rank(handler) or (bool(calls) and not of_users)
    found = _borrowed(target, with_rank) + (_borrowed(target, True) if any_rank else [])
    for borrowed, donor, checks in found:
        if _needs_header(project, donor, checks) and (bare := audience.without_token(calls)):
            yield f"Its neighbours' guard asks for a token, and {audience.places(bare)} sends none."
        else:
            summary = f"Guard `{handler.label}` with {borrowed.name}, as `{donor.label}` is."
            caveat = _caveat(handler, calls, with_rank)
            yield Proposal(summary, {finding.path: target.edited(borrowed.edits)}, caveat)
    if (
        not found
        and finding.root
        and not finding.root.covers_later
        and finding.root.place != finding.place
    ):
        yield f"Put its cause right instead: {finding.root.title}."
    elif not found:
        wanted = "tests for an administrator" if with_rank else "checks for a signed-in user"
        yield f"No other handler of its kind {wanted} in a way that could be copied here."


def _run_by_others(target: Code) -> str:
    """A server action is also a function, which a webhook or a sign-up may call."""
    function, project = target.function, target.project
    span = (target.source.path, function.start_byte, function.end_byte) if function else None
    for other in all_handlers(project):
        is_another = other.site != target.handler.site and not other.anywhere.signed_in
        if is_another and span in other.runs and not target.handler.route.startswith("/"):
            return f"`{other.label}` runs it too, with no signed-in user."
    return ""


def _caveat(handler: Handler, calls: list[Call], with_rank: bool) -> str:
    said = []
    if calls:
        whom = "an administrator" if with_rank else "a signed-in user"
        said.append(f"{audience.places(calls)} will work only for {whom}.")
    elif handler.route.startswith("/"):
        said.append("No code here was seen to call it. A service that does needs a secret instead.")
    if not with_rank and audience.is_aimed(handler):
        said.append("Any signed-in user can still name another's rows, so check whose they are.")
    return " ".join(said)


def _borrowed(target: Code, with_rank: bool) -> list[tuple[Borrowed, Handler, list[Effect]]]:
    """The nearest neighbours' first, and among those the commonest and the shortest."""
    project, own = target.project, target.handler
    alike = (
        h for h in all_handlers(project) if h.framework == own.framework and h.site != own.site
    )
    guarded = [(h, checks) for h in alike if (checks := _checks(project, h, with_rank))]

    def nearness(handler: Handler) -> int:
        shared = set(folders_above(handler.site.path)) & set(folders_above(own.site.path))
        return len(shared) + (handler.site.path == own.site.path)

    found: dict[str, tuple[Borrowed, Handler, list[Effect]]] = {}
    uses: Counter[str] = Counter()
    for handler, checks in sorted(guarded, key=lambda pair: -nearness(pair[0]))[:_MOST_NEIGHBOURS]:
        donor = code_of(project, handler)
        borrowed = donor and (attached(donor, checks, target) or prologue(donor, checks, target))
        if borrowed:
            key = "".join("".join(edit.text for edit in borrowed.edits).split())
            uses[key] += 1
            found.setdefault(key, (borrowed, handler, checks))

    def rank(key: str) -> tuple[object, ...]:
        _, handler, checks = found[key]
        is_thrown = "throw" in key and handler.route.startswith("/")
        return (
            is_thrown,
            checks[-1].refusal < Refusal.DENIED,
            -nearness(handler),
            -uses[key],
            len(key),
        )

    return [found[key] for key in sorted(found, key=rank)[:_MOST_TRIED]]


def _checks(project: Project, handler: Handler, with_rank: bool) -> list[Effect]:
    """Its refusals up to the one that asks for a user, or for a rank. None may ask for more."""
    always = Protections(project, handler).always
    is_entrance = purpose.is_for_strangers(handler) or purpose.is_webhook(handler)
    if not always.signed_in or is_entrance or always.has(*_RANKS) < with_rank:
        return []
    allowed = {GuardKind.SIGN_IN, GuardKind.DENIAL, GuardKind.NOT_UNDERSTOOD}
    allowed |= {GuardKind.ROW_SECURITY, *_RANKS} if with_rank else set()
    found = []
    for check in (c for c in handler.doing(Action.ENFORCE) if not c.recovering):
        kinds = check.enforces.kinds
        if not kinds.isdisjoint(_RANKS) and not with_rank:
            return []
        if kinds <= allowed and kinds != {GuardKind.ROW_SECURITY}:
            found.append(check)
        if not kinds.isdisjoint(_RANKS if with_rank else [GuardKind.SIGN_IN]):
            is_too_strict = not with_rank and _goes_on_to_a_rank(handler, check)
            return found if check in found and not is_too_strict else []
    return []


def _goes_on_to_a_rank(handler: Handler, check: Effect) -> bool:
    """Middleware and helpers are borrowed whole, with whatever they ask for next."""
    depth = 2 if check.trail[:1] == handler.effects[-1].trail[:1] else 1
    later = (c for c in handler.doing(Action.ENFORCE) if not c.enforces.kinds.isdisjoint(_RANKS))
    return len(check.trail) >= depth and any(c.trail[:depth] == check.trail[:depth] for c in later)


def _needs_header(project: Project, donor: Handler, checks: list[Effect]) -> bool:
    """By the functions that hold its refusals. One that also takes a cookie needs none."""
    sites = [site for check in checks for site in (*check.trail[1:], check.site)]
    spans = (
        run
        for run in donor.runs
        if any(s.path == run[0] and run[1] <= s.start < run[2] for s in sites)
    )
    code = " ".join(
        project.text(path)[start:end].decode(errors="replace") for path, start, end in spans
    )
    return donor.framework == "Supabase" or (
        bool(_HEADER.search(code)) and not _COOKIE.search(code)
    )
