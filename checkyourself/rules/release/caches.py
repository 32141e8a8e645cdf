"""One user's response, kept for the next."""

from collections.abc import Iterator

from checkyourself.access.release.caches import cache_leak
from checkyourself.access.release.memoised import unkeyed_reads
from checkyourself.libraries.caching import DECLARED, IN_APP
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.rules.handlers.report import Subject, handler_check

PRIVATE_RESPONSE_CACHED = Rule(
    id="private-response-cached",
    title="A private response goes into a shared cache",
    severity=Severity.P1,
    surface="S07",
    risk="A shared cache keeps one copy for each address. Whoever asks next gets the first "
    "caller's data, and the checks behind the cache do not run.",
    fix="Send `Cache-Control: private, no-store` with it, in place of `public` and `s-maxage`.",
    verify="Ask for the address as one user, then as another and signed out, through the CDN. "
    "Each gets their own answer.",
    fires_on="A response that holds the caller's details or rows, or rows behind a role or owner "
    "check, with `public`, `s-maxage` or a CDN's own header, from code, `next.config` or "
    "`vercel.json`. The same under `cache_page` or another cache that keys by the address, or "
    "in an `unstable_cache` whose key leaves the caller out. It is P2 if only some paths set the "
    "header.",
    quiet_on="A response that is the same for all; `private` and `no-store`; a `Vary` or a key "
    "that names the caller; a header on the branch for strangers.",
    concept="Cache keys",
    rollback="Purge the cache too: it keeps what it has.",
)
_FIXES = {
    "cache_page": "Remove `cache_page`, or put `@vary_on_cookie` below it. With tokens, that is "
    '`@vary_on_headers("Authorization")`.',
    "UpdateCacheMiddleware": "Move it to the top of `MIDDLEWARE`, above `SessionMiddleware`.",
}


@handler_check(PRIVATE_RESPONSE_CACHED)
def cached_responses(subject: Subject) -> Iterator[Finding]:
    rule, handler = PRIVATE_RESPONSE_CACHED, subject.handler
    if leak := cache_leak(subject.project, handler):
        cache, name = leak.cache, leak.cache.site.name
        in_app = cache.target == IN_APP
        how = f"`{name}`" if in_app else f"`{cache.values[0].text.replace(chr(0), '…')}`"
        may = "lets" if leak.is_certain else "may let"
        where = f"`{cache.site.path}`"
        own_fix = _FIXES.get(name, f"Remove {how} here, or put the user's id in its key.")
        yield rule.finding(
            subject.locate(subject.near(cache) if not in_app else cache.site),
            handler.label,
            title=f"{subject.name} {leak.why}, and {how} {may} a cache give it to others",
            severity=Severity.P1 if leak.is_certain else Severity.P2,
            fix=own_fix if in_app else "",
            evidence=[
                *subject.path_to(leak.response, leak.why),
                f"{subject.locate(cache.site)} lets a shared cache keep it",
            ],
            place=handler.label,
            cause=f"{where} sets it for many responses." * (cache.values[0].name == DECLARED),
        )
        return
    for call, read in dict(unkeyed_reads(subject.project, handler)).items():
        yield rule.finding(
            call.location,
            read.target,
            title=f"`unstable_cache` keeps one caller's rows of `{read.target}` for all callers",
            fix="Pass the user's id to the cached function as an argument, which is in its key.",
        )
