"""Whether the conditions of an AWS policy for everyone keep strangers out."""

from collections.abc import Sequence
from typing import NamedTuple

from checkyourself.delivery.terraform.values import Reference, Unknown, Value, Verdict, has
from checkyourself.project.regex import Regex

# The keys that S3 accepts as making a policy private, and their kin: a stranger cannot set them.
_NAMES_THE_CALLER = Regex(
    r"(?i)aws:(?:principal|source|userid|username|vpcsourceip|vpce)|s3:dataaccesspoint"
)
_ANYONE_MEETS = Regex(r"(?i)aws:securetransport|s3:(?:tlsversion|x-amz-|signature|authtype)")
# These hold for a caller who lacks the key, or has any other value.
_LETS_OTHERS_IN = Regex(r"(?i)not|ifexists|forallvalues|^null$")
_ANY_VALUE = ("*", "0.0.0.0/0", "::/0")


class Condition(NamedTuple):
    operator: Value
    key: Value
    values: Value


def conditions_in(written: Value) -> tuple[Condition, ...]:
    """Those of a statement in JSON: `{"StringEquals": {"aws:SourceVpc": "vpc-1"}}`."""
    if not isinstance(written, dict):
        return (Condition(written, written, None),) if written else ()
    return tuple(
        Condition(operator, key, values)
        for operator, tests in written.items()
        for key, values in (tests.items() if isinstance(tests, dict) else [(tests, None)])
    )


def admits_anyone(conditions: Sequence[Condition]) -> tuple[Verdict, str]:
    """With a sentence on what still narrows the grant, if anything does."""
    verdict: Verdict = True
    note = ""
    for operator, key, values in conditions:
        if not (isinstance(operator, str) and isinstance(key, str)):
            unsettled = (part for part in (operator, key) if isinstance(part, Unknown | Reference))
            verdict = Unknown(next(unsettled, ("a condition",))[0])
        elif _NAMES_THE_CALLER.match(key):
            if not _LETS_OTHERS_IN.search(operator) and has(values, _ANY_VALUE) is not True:
                return False, ""
        elif not _ANYONE_MEETS.match(key):
            note = f"A condition on `{key}` narrows it, but does not ask who the caller is."
    return verdict, note
