"""The rules about who may call a handler."""

from checkyourself.model.finding import Severity
from checkyourself.model.rule import Rule

NO_AUTH = Rule(
    id="handler-no-auth",
    title="A handler does not check who is calling",
    severity=Severity.P0,
    surface="S05",
    risk="Anyone who finds the address can do this without an account. Hiding the button does not "
    "help, because the address is in the code that every visitor downloads.",
    fix="Check the caller before anything else, and turn away those who are not signed in. Then "
    "check that this user may touch these rows.",
    verify="Call it with no cookie and no token. It should answer 401 and change nothing.",
    fires_on="A route, edge function, server action or view that changes data, moves money, sends "
    "mail, spends your key at a metered service or returns personal data, with no rejecting check "
    "before it. It is P2 or P3 where the harm is small, or where something that may be a check "
    "could not be read. An app with no accounts at all gets one P1.",
    quiet_on="A check in a helper, wrapper, decorator, dependency or middleware that covers the "
    "route. Sign-up, login, contact forms, guest checkout and public catalogues. A compared "
    "secret. A client that row security holds in check.",
    concept="authentication on the server",
)
SUPPLIED_IDENTITY = Rule(
    id="caller-supplied-identity",
    title="A handler lets the caller say who they are",
    severity=Severity.P0,
    surface="S07",
    risk="The user id comes from the request, so a caller can put in someone else's and act "
    "as them.",
    fix="Take the user's id from the verified session, and ignore the one in the request.",
    verify="Sign in as one user and send another's id. The other user's data should be untouched "
    "and not shown.",
    fires_on="A user or customer id from the request that picks the rows of a privileged query, an "
    "account or a billing portal. An ownership test against that same id changes nothing.",
    quiet_on="An id that comes from the session or is compared with it, a query that is also "
    "limited to the session's user, and handlers that test for a role first.",
    concept="taking identity from the session",
)
WEBHOOK = Rule(
    id="webhook-unverified",
    title="A webhook believes any caller",
    severity=Severity.P0,
    surface="S04",
    risk="Anyone can post a made-up event, such as a payment that never happened, and your app "
    "will act on it.",
    fix="Verify the provider's signature on the raw body before using the event, and answer 400 "
    "when the signature or the secret is missing.",
    verify="Post an event with no signature, and one with a wrong signature. Both should be "
    "refused and change nothing.",
    fires_on="A webhook that changes data or sends messages on a path with no verification, also "
    "when another branch does verify. It is P1 where no money is involved, or where only an unset "
    "secret skips the check.",
    quiet_on="An SDK's verify call, a compared HMAC or secret, and fetching the object again from "
    "the provider.",
    concept="webhook signatures",
)
OPEN_MODEL = Rule(
    id="llm-endpoint-no-auth",
    title="Anyone can run a paid model at your expense",
    severity=Severity.P1,
    surface="S19",
    risk="Each call is billed to your key. A script can run up the bill, or use your endpoint as a "
    "free model.",
    fix="Require a signed-in user before the model is called, and limit how often each may "
    "call it.",
    verify="Call it with no session, or with only the public anonymous key. It should answer 401 "
    "and the provider should show no usage.",
    fires_on="A handler that calls a paid model with no check of the caller before it. It is P2 "
    "in a health check, and P3 behind a rate limit or with a key from the database.",
    quiet_on="A check first, including a row-secured look-up that must succeed.",
    concept="protecting paid endpoints",
)
AUTH_DISABLED = Rule(
    id="auth-disabled",
    title="A sign-in check is switched off",
    severity=Severity.P0,
    surface="S05",
    risk="The code looks protected, but the check lets everyone through.",
    fix="Put the real check back: verify the token or session, and turn the caller away if "
    "it fails.",
    verify="Call a protected route with no token, and with a made-up one. Both should get 401.",
    fires_on="A guard that tests nothing, auth middleware that is commented out above open routes, "
    "a matcher that matches no path, and a token that is only tested for being there.",
    quiet_on="Routes that have their own checks, and `verify_jwt = false` with a check in "
    "the code.",
    concept="verifying a token, not just reading it",
)
DEBUG_ROUTE = Rule(
    id="debug-route-shipped",
    title="A test or debug route is live",
    severity=Severity.P0,
    surface="S05",
    risk="It is deployed like any other route, and anyone who guesses its name can run it against "
    "your real data.",
    fix="Delete the route, or make it a script that you run yourself.",
    verify="Request it on the deployed site. It should answer 404.",
    fires_on="An unguarded route named for testing, debugging or seeding that writes data, or "
    "returns rows or secrets. One that gives any signed-in user a plan, credit or role.",
    quiet_on="Routes that return early outside development, or that only admins can call.",
    concept="keeping development tools out of production",
)
NO_ROLE_CHECK = Rule(
    id="admin-route-no-role-check",
    title="An admin route accepts any signed-in user",
    severity=Severity.P0,
    surface="S05",
    risk="It checks that the caller has an account, but not that they are an admin. Anyone who "
    "signs up can use it.",
    fix="After the sign-in check, look up the user's role on the server and answer 403 unless it "
    "is an admin's.",
    verify="Call it as an ordinary user. It should answer 403.",
    fires_on="A route named for admins that reaches other users' data with a sign-in check and no "
    "test of a role. Where the app has ordinary users, by an open sign-up or by tests for admins "
    "elsewhere, moving money or roles is P0, and other changes and personal data are P1. Where "
    "every user may be an admin, money and roles are P1 and the rest is P2.",
    quiet_on="A role test in the handler or its middleware, and queries limited to the caller.",
    concept="authorisation as distinct from authentication",
)
