"""What all handler rules share: running on each handler, and wording a finding."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from checkyourself.access.advice import (
    is_only_for_jobs,
    secret_for_jobs,
    usual_guards,
    usual_session,
)
from checkyourself.access.flows import is_incidental
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import entry_files, handlers_in
from checkyourself.access.harms.harm import Harm
from checkyourself.access.shared_checks import with_benefit_of_doubt
from checkyourself.access.sites import first_line
from checkyourself.dataflow.effects import Effect, Site
from checkyourself.dataflow.taint import FROM_CALLER
from checkyourself.model.finding import Finding, Location, Member, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import FileCheck, file_check
from checkyourself.rules.handlers.outcomes import severity_of
from checkyourself.vocabulary.words import snake

_NOUNS = {
    "server action": "The server action",
    "server function": "The server function",
    "tRPC": "The procedure",
    "Firebase": "The function",
    "Convex": "The function",
    "GraphQL": "The resolver",
    "Socket.IO": "The event",
    "WebSocket": "The event",
}
_CHECKS = {
    "Supabase": "call `supabase.auth.getUser(token)` with the caller's token and return 401 if "
    "there is no user. Supabase's own JWT check is not enough, since the public anonymous key "
    "passes it",
    "Express": "put middleware before it that returns 401 unless the caller is signed in",
    "Hono": "put middleware before it that returns 401 unless the caller is signed in",
    "Koa": "put middleware before it that returns 401 unless the caller is signed in",
    "Fastify": "give it a `preHandler` that returns 401 unless the caller is signed in",
    "Firebase": "throw `unauthenticated` unless `request.auth` is set, or verify the caller's "
    "ID token",
    "tRPC": "build it on a procedure whose middleware throws `UNAUTHORIZED` without a session",
    "Convex": "throw unless `ctx.auth.getUserIdentity()` gives a user, or make it internal",
    "GraphQL": "throw unless the context holds a signed-in user",
    "Socket.IO": "refuse the connection in `io.use` unless the caller is signed in",
    "Next.js page": "check the session in the page itself. A layout's check does not cover it, "
    "since a request can ask for the page's part alone",
    "NestJS": "add `@UseGuards(...)` with your auth guard",
    "React Router": "check the session in this loader or action itself. A layout's loader does "
    "not cover it, since a request can ask for one route's data alone",
    "SvelteKit": "read the user from `locals` and call `error(401)` if there is none",
    "FastAPI": "add a `Depends(...)` that raises 401 unless the caller is signed in",
    "Flask": "add `@login_required` below the route's decorator",
    "Django": "add `@login_required`, or `LoginRequiredMixin` on a class",
    "Django REST framework": "set `permission_classes = [IsAuthenticated]`",
}
_OWN_CHECKS = {
    "Express": "put `{}` before it, as your other routes do",
    "Hono": "put `{}` before it, as your other routes do",
    "FastAPI": "add `Depends({})`, as your other routes do",
    "Flask": "guard it with `{}`, as your other views are",
}
_MAX_TRAIL = 4


class Hit(NamedTuple):
    """One of the effects that a finding stands for."""

    effect: Effect
    severity: Severity
    # What else tells it from another on the same table, such as a column.
    detail: str = ""

    @classmethod
    def of(cls, harm: Harm, detail: str = "") -> "Hit":
        return cls(harm.effect, severity_of(harm), detail)


class Subject(NamedTuple):
    """A handler under examination."""

    project: Project
    handler: Handler

    @property
    def name(self) -> str:
        """How a sentence about it starts."""
        handler = self.handler
        if handler.framework == "Supabase":
            return f"The edge function `{handler.route.rpartition('/')[2]}`"
        noun = _NOUNS.get(handler.framework)
        return f"{noun} `{handler.route}`" if noun else f"`{handler.label}`"

    def locate(self, site: Site) -> Location:
        return first_line(self.project, site)

    def near(self, effect: Effect) -> Site:
        """The effect itself, or else the call that leads to it from the handler's own file."""
        sites = (effect.site, *reversed(effect.trail[1:]))
        return next((site for site in sites if site.path == self.handler.site.path), effect.site)

    def path_to(self, effect: Effect, note: str) -> list[str]:
        """Evidence: the entry, the calls on the way, and the effect."""
        lines = [f"{self.locate(self.handler.site)} {self.handler.label} starts here"]
        calls = [site for site in effect.trail[1:] if site.name][-_MAX_TRAIL:]
        lines += (
            f"{self.locate(site)} calls {site.name}"
            for site in calls
            if site.start != self.handler.site.start
        )
        return [*lines, f"{self.locate(effect.site)} {note}"]

    def finding(
        self,
        rule: Rule,
        effect: Effect,
        title: str,
        note: str,
        *,
        subject: Iterable[str],
        hits: Iterable[Hit] = (),
        severity: Severity | None = None,
        fix: str = "",
        at_entry: bool = False,
        cause: str = "",
        root: Finding | None = None,
    ) -> Finding:
        """Its identity is what the handler reaches, and failing that its route."""
        is_apart = root and not effect.guards.signed_in and secret_for_jobs(*self)
        exception = f"For `{self.handler.label}`, {self.how_to_check()}." if is_apart else ""
        return rule.finding(
            self.locate(self.handler.site if at_entry else self.near(effect)),
            _identity(subject),
            title=f"{self.name} {title}",
            severity=severity,
            fix=fix,
            evidence=self.path_to(effect, note),
            place=self.handler.label,
            members=self.members(rule, hits),
            cause=cause,
            root=root,
        )._replace(exception=exception)

    def members(self, rule: Rule, hits: Iterable[Hit], name: str = "") -> list[Member]:
        """One for each call and what the request gives it, however many paths lead there."""
        worst: dict[Hashable, Member] = {}
        for effect, severity, detail in sorted(hits, key=lambda hit: hit.severity):
            about = _identity(filter(None, (reach(effect), detail)))
            sent = frozenset(taint.name for taint in effect.tainted_by(*FROM_CALLER))
            location = self.locate(self.near(effect))
            member = rule.member(about, name or detail or effect.action.value, location, severity)
            worst.setdefault((about, effect.site, sent), member)
        return list(worst.values())

    def how_to_check(self) -> str:
        """A clause on how to require a user here, with the project's own guard if it has one."""
        secret = secret_for_jobs(*self)
        if secret and not is_only_for_jobs(*self):
            return f"{secret}. A page calls it too, so without the secret {self._user_check()}"
        return secret or self._user_check()

    def _user_check(self) -> str:
        framework = self.handler.framework
        if guard := usual_guards(self.project).get(framework):
            return _OWN_CHECKS.get(
                framework, "check the caller with `{}` first, as your other handlers do"
            ).format(guard)
        if framework not in _CHECKS and (call := usual_session(*self)):
            return (
                f"read the session first with `{call}`, as your other handlers do, and return 401 "
                "if there is none"
            )
        return _CHECKS.get(framework, "read the session first and return 401 if there is none")


def _identity(subject: Iterable[str]) -> str:
    return "\n".join(sorted(set(subject)))


def reaches(effects: Iterable[Effect]) -> list[str]:
    """What identifies a finding about these effects. Waivers rest on it, so it leaves out those
    that come by the way, while there are others: more logging or a new cache is the same finding.
    """
    effects = list(effects)
    main = [effect for effect in effects if not is_incidental(effect)]
    return list(map(reach, main or effects))


def reach(effect: Effect) -> str:
    """An effect, with nothing of where or how it is written."""
    target = effect.target if effect.known_as is None else effect.known_as
    return f"{effect.action} {plainly(target)}"


def plainly(name: str) -> str:
    """Ids rest on this very spelling, which keeps only ASCII letters."""
    return snake("".join(letter if letter.isascii() else "_" for letter in name))


def handler_check(*rules: Rule) -> Callable[[Callable[[Subject], Iterable[Finding]]], FileCheck]:
    """Runs a function on each handler, and again in a gate only where a change can reach."""

    def decorate(examine: Callable[[Subject], Iterable[Finding]]) -> FileCheck:
        def run(project: Project, path: str) -> Iterator[Finding]:
            for handler in handlers_in(project, path):
                yield from examine(Subject(project, with_benefit_of_doubt(project, handler)))

        return file_check(*rules, select=entry_files, derived=True)(run)

    return decorate
