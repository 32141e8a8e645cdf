"""Handlers that take the caller's word for who they are."""

from collections.abc import Iterable

from checkyourself.access.advice import secret_for_jobs
from checkyourself.access.harms.harm import Harm
from checkyourself.access.purpose import is_unused_action
from checkyourself.model.finding import Finding
from checkyourself.rules.handlers.access_rules import SUPPLIED_IDENTITY
from checkyourself.rules.handlers.causes import ANY_USERS_ID, NO_SESSION, hollow_guard
from checkyourself.rules.handlers.cookies import forged_cookie
from checkyourself.rules.handlers.outcomes import P3, outcome_of, severity_of, worst_of
from checkyourself.rules.handlers.report import Hit, Subject, reach


def supplied_identity(subject: Subject, claims: list[Harm], others: Iterable[Hit]) -> Finding:
    """`others` are what another rule would have reported, had this one not."""
    harm = worst_of(claims)
    effect, name, signed_in = harm.effect, harm.sent, harm.effect.guards.signed_in
    who = "any user" if signed_in else "anyone"
    fix = f"Use the id of the signed-in user in place of `{name}`."
    if not signed_in:
        clause = subject.how_to_check()
        check = f"{clause[0].upper()}{clause[1:]}."
        if secret_for_jobs(*subject):
            fix = f"{check} Trust `{name}` only from a caller who has that secret."
        else:
            fix = f"First {clause}. {fix}"
    return subject.finding(
        SUPPLIED_IDENTITY,
        effect,
        f"trusts `{name}` from the request, so {who} can {outcome_of(harm)}",
        f"`{name}` from the request decides whose `{effect.target}` is used",
        subject=(reach(effect), who),
        hits=(*map(Hit.of, claims), *others),
        severity=P3 if is_unused_action(*subject) else severity_of(harm),
        fix=fix,
        at_entry=not signed_in,
        root=ANY_USERS_ID
        if signed_in
        else forged_cookie(subject) or hollow_guard(subject) or NO_SESSION,
    )
