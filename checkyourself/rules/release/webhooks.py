"""Webhooks that fail on every event."""

from collections.abc import Iterator

from checkyourself.access.release.webhooks import Failure, Fault, failures
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.rules.handlers.report import Subject, handler_check

WEBHOOK_ALWAYS_FAILS = Rule(
    id="webhook-always-fails",
    title="A webhook can never work",
    severity=Severity.P1,
    surface="S04",
    risk="No event is ever recorded. Customers pay and get nothing, and those who cancel keep "
    "their plan.",
    fix="Make the check pass for a real event, and write with the server's own key.",
    verify="Send a test event from the provider's dashboard to production, and find its row.",
    fires_on="Stripe's signature check where it always throws: the synchronous one under Deno, "
    "Workers or the edge runtime, or any on a body that was parsed. A Stripe webhook behind "
    "sign-in, Supabase's `verify_jwt = true` or Django's CSRF check. Any webhook that writes with "
    "Supabase's public key to a table whose row security refuses visitors, or with Firebase's "
    "browser SDK where the rules do.",
    quiet_on="The raw body; `constructEventAsync`; the service key, or a key whose name does not "
    "tell; tables that the repository's SQL does not define.",
    concept="Testing webhooks end to end",
)
_RAW = "Give the check the body exactly as it came"
# What the webhook does, and the fix.
_WORDS = {
    Fault.SYNCHRONOUS: (
        "calls `constructEvent`, which always throws in this runtime",
        "Use `await stripe.webhooks.constructEventAsync(...)` in its place.",
    ),
    Fault.PARSED_BODY: (
        "checks the signature against parsed JSON, which never matches",
        f"{_RAW}: `await request.text()` in JavaScript, and the request's bytes in Python.",
    ),
    Fault.BODY_PARSER: (
        "checks the signature after the body was parsed, which always throws",
        f'{_RAW}. In Express, put this route with `express.raw({{ type: "application/json" }})` '
        "above `express.json()`. In Next.js, set `bodyParser: false` and read the stream.",
    ),
    Fault.SIGN_IN: (
        "needs a signed-in user, which the provider is not",
        "Leave this route out of the sign-in check. The signature guards it.",
    ),
    Fault.GATEWAY: (
        "has `verify_jwt = true`, so Supabase turns the provider away",
        "Set `verify_jwt = false` for it in `supabase/config.toml`. The signature guards it.",
    ),
    Fault.CSRF: (
        "needs a CSRF token, which the provider does not have",
        "Put `@csrf_exempt` on the view. The signature guards it.",
    ),
    Fault.REFUSED_WRITE: (
        "writes to `{}` with the public key, which the database's rules refuse",
        "After the signature check, write with a client that has the service key, or the "
        "Admin SDK. Do not open the table to visitors.",
    ),
}


@handler_check(WEBHOOK_ALWAYS_FAILS)
def failing_webhooks(subject: Subject) -> Iterator[Finding]:
    rule, label = WEBHOOK_ALWAYS_FAILS, subject.handler.label
    by_fault: dict[Fault, list[Failure]] = {}
    for failure in failures(subject.project, subject.handler):
        by_fault.setdefault(failure.fault, []).append(failure)
    for fault, found in by_fault.items():
        effect, (does, fix) = found[0].effect, _WORDS[fault]
        does = does.replace("{}", effect.target)
        yield rule.finding(
            subject.locate(subject.near(effect)),
            f"{label} {fault.name}",
            title=f"{subject.name} {does}",
            fix=fix,
            evidence=subject.path_to(effect, does),
            place=f"{label} {fault.name.lower()}",
        )
