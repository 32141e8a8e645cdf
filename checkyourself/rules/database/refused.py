"""The app's own queries that its database always refuses."""

from collections.abc import Iterator

from checkyourself.access.refusals.firestore import refused_writes
from checkyourself.access.refusals.refusal import Refusal, Why
from checkyourself.access.refusals.supabase import refused_queries
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check
from checkyourself.rules.database.wording import VERBS, in_code

QUERY_REFUSED = Rule(
    id="query-always-refused",
    title="The database refuses one of the app's own queries",
    severity=Severity.P1,
    surface="S06",
    risk="The feature that makes the query cannot work. A read, an update or a delete that no "
    "policy allows gives no error: it finds no rows.",
    fix="Change the query, or add what it needs in a new migration.",
    verify="Against a database built from the repository, use the feature as an ordinary user.",
    fires_on="A Supabase query with a value that a `CHECK`, an enum or a trigger refuses, a column "
    "that does not exist, a required one left out, an `onConflict` with no unique key, or an "
    "embedded table with no foreign key. One with a user's rights that meets no policy, only one "
    "for someone else, or one that recurses or reads `auth.users`, or whose client has no session. "
    "A sign-up without a value that its trigger needs. A Firestore write that no rule allows, or "
    "that holds `undefined`. It is P2 for logs, counters and deletes, and where the hosted "
    "database is seen to differ from the repository.",
    quiet_on="Code that nothing runs, what the generated types list, tables that the SQL does not "
    "create, and policies where the client may have the service key.",
    concept="The schema and its policies are part of the app",
)

# For each: the title, why it fails, and the fix.
_WORDING = {
    Why.VALUE: (
        "The app writes `{value}` to {names} in `{table}`, which does not allow it",
        "The column takes only what its `CHECK`, enum or trigger lists, so the write fails.",
        "Write one of the listed values, or add `{value}` to them in a new migration.",
    ),
    Why.COLUMN: (
        "The app uses {names} in `{table}`, which has no such column",
        "No SQL here adds it, so the whole query fails.",
        "Correct the name, or add the column in a new migration.",
    ),
    Why.REQUIRED: (
        "The app adds rows to `{table}` without the required {names}",
        "It is `not null` and has no default, so the insert fails.",
        "Send a value, or give the column a default.",
    ),
    Why.CONFLICT: (
        "The app upserts into `{table}` on {names}, which is no unique key",
        "`on conflict` needs a unique key on just those columns, so even the first write fails.",
        "Add that unique constraint in a new migration.",
    ),
    Why.RELATION: (
        "The app embeds {names} in `{table}`, and no foreign key joins them",
        "The API embeds only along keys between tables that it serves, which `auth.users` is "
        "not. So the whole query fails.",
        "Add a foreign key to the embedded table, or fetch its rows with a second query.",
    ),
    Why.SIGN_UP: (
        "Sign-up fails, since it does not send {names}, which `{table}` requires",
        "The trigger on `auth.users` copies it into a column that is `not null`, and its error "
        "undoes the new account.",
        "Send it in `options.data` under that name, or give it a fallback with `coalesce`.",
    ),
    Why.NO_POLICY: (
        "The app tries to {verb} rows of `{table}`, and no rule lets anyone",
        "What no rule allows is refused, or finds no rows. In Firebase, a `create` rule that "
        "reads `resource.data` allows nothing, since there is no document yet.",
        "Add a rule for those who should be able to, or do it on a server.",
    ),
    Why.NO_UPLOADS: (
        "The app uploads to the bucket `{table}`, and no policy lets anyone",
        "Even a public bucket takes files only by an insert policy on `storage.objects`.",
        "Add one for the bucket, limited to the caller's own folder.",
    ),
    Why.ADMINS_ONLY: (
        "A customer's action tries to {verb} rows of `{table}`, which only administrators may",
        "For anyone else that step is refused, or changes no rows.",
        "Do the whole action in one database function or on a server. Do not open the table.",
    ),
    Why.OWNERS_ONLY: (
        "A page tries to {verb} other users' rows of `{table}`, which only their owners may",
        "For another user's row it changes nothing, and reports no error.",
        "Add a policy for administrators, or do it on a server after a check of the role.",
    ),
    Why.READ_BACK: (
        "The app reads back the row that it adds to `{table}`, which its sender may not read",
        "`insert().select()` needs a read policy too. Without one the insert itself fails.",
        "Drop `.select()` and make the id in the browser, or add the row on a server.",
    ),
    Why.NO_READ: (
        "The app tries to {verb} rows of `{table}`, and no policy lets anyone read them",
        "A filter finds only rows that the caller may read, and an upsert needs that right too.",
        "Add a read policy for the same rows, or do it on a server.",
    ),
    Why.NO_FILE_READ: (
        "The app uploads to the bucket `{table}` with `upsert`, and no policy lets anyone read",
        "With `upsert`, an upload needs a read policy too, even in a public bucket.",
        "Drop `upsert`, or add read and update policies for the caller's own folder.",
    ),
    Why.READS_ACCOUNTS: (
        "A policy on `{table}` reads `auth.users`, so its queries fail",
        'Users may not read that table, so the server stops with "permission denied for table '
        'users", whatever the other policies allow.',
        "In {names}, take the address from `auth.jwt()`, or use a `security definer` function.",
    ),
    Why.NO_SESSION: (
        "The policies ask for a signed-in user, and the app never signs in to Supabase",
        "Every query runs as a visitor, so writes to {names} fail and reads find nothing.",
        "Sign in with Supabase, or give its client your provider's token with `accessToken`.",
    ),
    Why.NO_TOKEN: (
        "Server code queries {names} as a visitor, whom the policies refuse",
        "Its client has the public key and not the caller's token, so `auth.uid()` is NULL.",
        "Make a client for each request, with the caller's cookies or `Authorization` header.",
    ),
    Why.RECURSION: (
        "A policy on `{table}` reads that table again, so its queries fail",
        'The server stops with "infinite recursion detected in policy", whoever asks, and '
        "also for any table whose policies read this one.",
        "Move the look-up of {names} into a `security definer` function.",
    ),
    Why.UNDEFINED: (
        "The app can write `undefined` to {names} in `{table}`, which Firestore rejects",
        "The whole write throws whenever that value is left empty.",
        "Write `null` or leave the field out, or set `ignoreUndefinedProperties`.",
    ),
}
_OF_THE_CLIENT = (Why.NO_SESSION, Why.NO_TOKEN)
_OF_A_POLICY = (Why.RECURSION, Why.READS_ACCOUNTS)
_OF_ONE_COMMAND = (Why.NO_POLICY, Why.NO_READ, Why.ADMINS_ONLY, Why.OWNERS_ONLY)


@project_check(QUERY_REFUSED)
def always_refused(project: Project) -> Iterator[Finding]:
    causes: dict[str, list[Refusal]] = {}
    for refusal in (*refused_queries(project), *refused_writes(project)):
        causes.setdefault(_cause(refusal), []).append(refusal)
    for cause, refusals in causes.items():
        yield _finding(cause, sorted(refusals, key=_severity))


def _cause(refusal: Refusal) -> str:
    why, table = refusal[:2]
    if why in _OF_THE_CLIENT:
        return why
    if why is Why.VALUE:
        return f"{table} {why} {refusal.name}"
    return f"{table} {why} {_verb(refusal)}" if why in _OF_ONE_COMMAND else f"{table} {why}"


def _verb(refusal: Refusal) -> str:
    return VERBS.get(refusal.command, VERBS["insert"])


def _severity(refusal: Refusal) -> Severity:
    is_minor = refusal.is_minor or (refusal.command == "delete" and refusal.why not in _OF_A_POLICY)
    return Severity.P2 if is_minor else Severity.P1


def _name(refusal: Refusal) -> str:
    return refusal.table if refusal.why in _OF_THE_CLIENT else refusal.name


def _no_keys_to(table: str) -> Finding:
    _, risk, fix = _WORDING[Why.RELATION]
    title = f"The app embeds `{table}` where no foreign key leads to it"
    return QUERY_REFUSED.finding(None, f"keys to {table}", title=title, risk=risk, fix=fix)


def _finding(cause: str, refusals: list[Refusal]) -> Finding:
    first = refusals[0]
    names = in_code(list(dict.fromkeys(map(_name, refusals))))
    title, risk, fix = (
        text.format(table=first.table, names=names, value=first.value, verb=_verb(first))
        for text in _WORDING[first.why]
    )
    worst = {f"{_name(r)} {r.value}".strip(): _severity(r) for r in reversed(refusals)}
    location = first.by if first.by and first.why in _OF_A_POLICY else first.location
    evidence = [f"{refusal.location} makes the query" for refusal in refusals]
    evidence += [f"{first.by} refuses it"] * bool(first.by)
    return QUERY_REFUSED.finding(
        location,
        cause,
        title=title,
        severity=_severity(first),
        risk=risk,
        fix=fix,
        evidence=dict.fromkeys(evidence),
        place=cause,
        root=_no_keys_to(refusals[-1].name) if first.why is Why.RELATION else None,
        members=(
            QUERY_REFUSED.member(name, name, None, severity)
            for name, severity in sorted(worst.items())
            if name
        ),
    )
