"""What all handler rules share: running on each handler, and wording a finding."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers, entry_files, handlers_in
from checkyourself.access.sites import first_line
from checkyourself.dataflow.effects import Action, Effect, Site
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project, fact
from checkyourself.rules.checks import FileCheck, file_check
from checkyourself.vocabulary import words

_NOUNS = {
    "server action": "The server action",
    "server function": "The server function",
    "tRPC": "The procedure",
    "Firebase": "The function",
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
_MAIN_DEPTH = 6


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
        severity: Severity | None = None,
        fix: str = "",
        at_entry: bool = False,
        cause: str = "",
    ) -> Finding:
        """Its identity is what the handler reaches, and failing that its route."""
        return rule.finding(
            self.locate(self.handler.site if at_entry else self.near(effect)),
            "\n".join(sorted(set(subject))),
            title=f"{self.name} {title}",
            severity=severity,
            fix=fix,
            evidence=self.path_to(effect, note),
            place=self.handler.label,
            cause=cause,
        )

    def how_to_check(self) -> str:
        """A clause on how to require a user here, with the project's own guard if it has one."""
        framework = self.handler.framework
        if guard := _usual_guards(self.project).get(framework):
            return _OWN_CHECKS.get(
                framework, "check the caller with `{}` first, as your other handlers do"
            ).format(guard)
        return _CHECKS.get(framework, "read the session first and return 401 if there is none")


def reaches(effects: Iterable[Effect]) -> list[str]:
    """What identifies a finding about these effects. Waivers rest on it, so it leaves out those
    that come by the way, while there are others: more logging or a new cache is the same finding.
    """
    effects = list(effects)
    main = [effect for effect in effects if not _is_incidental(effect)]
    return list(map(reach, main or effects))


def _is_incidental(effect: Effect) -> bool:
    helpers = (site.name for site in effect.trail[1:])
    return len(effect.trail) > _MAIN_DEPTH or any(map(words.is_bookkeeping_helper, helpers))


def reach(effect: Effect) -> str:
    """An effect, with nothing of where or how it is written."""
    return f"{effect.action} {words.snake(effect.target)}"


@fact
def _usual_guards(project: Project) -> dict[str, str]:
    """For each framework, the guard that most of its signed-in handlers pass."""
    counts: Counter[tuple[str, str]] = Counter()
    for handler in all_handlers(project):
        guards = handler.doing(Action.GUARD)
        if guards and any(effect.guards.signed_in for effect in handler.effects):
            sites = (*guards[0].trail, *([] if guards[0].privileged else [guards[0].site]))
            names = (site.name for site in sites)
            if name := next(
                (n for n in names if _is_reusable_guard(n) and n != handler.route), None
            ):
                counts[handler.framework, name] += 1
    return {
        framework: name
        for (framework, name), _ in sorted(counts.items(), key=lambda item: (item[1], item[0]))
    }


_gets_user = words.Words(r"^get_(?:current_|auth\w*_)(?:active_)?user")


def _is_reusable_guard(name: str) -> bool:
    return words.is_guard_name(name) or _gets_user(name)


def handler_check(*rules: Rule) -> Callable[[Callable[[Subject], Iterable[Finding]]], FileCheck]:
    """Runs a function on each handler, and again in a gate only where a change can reach."""

    def decorate(examine: Callable[[Subject], Iterable[Finding]]) -> FileCheck:
        def run(project: Project, path: str) -> Iterator[Finding]:
            for handler in handlers_in(project, path):
                yield from examine(Subject(project, handler))

        return file_check(*rules, select=entry_files, derived=True)(run)

    return decorate
