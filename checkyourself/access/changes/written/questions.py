"""What a test asks of the caller, as far as its shape and its words tell."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from checkyourself.access.changes.written.terms import (
    chain_in,
    is_constant,
    names_in,
    subterms,
    words_in,
)
from checkyourself.dataflow.effects import Refusal
from checkyourself.languages.ir import Node, Op
from checkyourself.vocabulary import callers, people, ranks
from checkyourself.vocabulary.checks import (
    is_guard_name,
    is_limiter_name,
    is_rollout,
    verifies_secret,
    verifies_token,
)
from checkyourself.vocabulary.money import is_about_plans
from checkyourself.vocabulary.rights import is_role_name
from checkyourself.vocabulary.secrets import is_credential_name


class Topic(Enum):
    LIMIT = auto()
    SIGN_IN = auto()
    # It is handed the caller, and no more can be said.
    CALLER = auto()
    SECRET = auto()
    RIGHT = auto()
    # The caller, or their team, is tied to a row.
    TIE = auto()


class Question(NamedTuple):
    topic: Topic
    # The answer that lets the caller on. None if only the refusal can tell.
    passes: bool | None = True
    # Whether it is about access even where nobody is refused.
    is_telling: bool = False


def question_in(atom: Node, origins: Mapping[str, Node]) -> Question | None:
    """`origins` has the expression that each local variable was given."""
    chain, origin = chain_in(atom), _origin(atom, origins)
    is_of_user = atom.op is Op.MEMBER and any(map(callers.names_caller, chain[-2:-1]))
    if is_of_user and (callers.is_in_good_standing(atom.text) or callers.is_shut_out(atom.text)):
        return Question(Topic.RIGHT, callers.is_in_good_standing(atom.text))
    if any(map(is_limiter_name, (*chain, *origin))):
        return Question(Topic.LIMIT, None)
    if any(is_about_plans(word) or is_rollout(word) for word in words_in(atom)):
        return None
    if question := _of_validity(atom, origins):
        return question
    if atom.op is Op.FIELD:  # A column of a query whose result is tested.
        if confines(atom):
            return Question(Topic.TIE)
        if callers.holds_tokens(atom.text) and not is_constant(atom.parts[0]):
            return Question(Topic.SECRET)
        return Question(Topic.RIGHT) if any(map(is_role_name, names_in(atom))) else None
    if atom.op in (Op.COMPARE, Op.ARITHMETIC):
        return _of_comparison(atom, origins)
    if not chain or atom.op is Op.OTHER:
        return None
    last = chain[-1]
    if callers.is_refused(last):
        is_sign_in = callers.is_stranger(last)
        return Question(Topic.SIGN_IN if is_sign_in else Topic.RIGHT, False)
    is_plain = callers.is_verdict(last) and not (
        callers.is_about_access(last) or callers.is_self(last)
    )
    if is_plain and len(chain) > 1:
        last = next(filter(callers.is_about_access, chain[-2:-1]), "".join(origin[-1:]))  # `it.ok`
    if verifies_secret(last if atom.op is Op.CALL else "".join(origin[-1:])):
        return Question(Topic.SECRET)
    if atom.op is Op.CALL and verifies_token(last):
        return Question(Topic.SECRET)
    if atom.op is Op.INDEX and atom.parts[-1].op is not Op.TEXT:
        return Question(Topic.CALLER, None) if _is_of_caller(atom, origins) else None
    if callers.is_self(last) or callers.finds_caller(last):
        return Question(Topic.SIGN_IN) if _is_caller(atom, origins) else None
    if callers.is_about_access(last) or callers.is_right(last):
        is_asked = atom.op is Op.CALL or origin or any(map(callers.may_be_caller, chain))
        is_theirs = mentions_caller(atom, origins)
        return Question(Topic.RIGHT, is_telling=is_theirs) if is_asked else None
    kept_in = (name for name, value in origins.items() if value == atom)
    if atom.op is Op.CALL and any(map(callers.is_right, kept_in)):
        return Question(Topic.RIGHT)
    if atom.op is Op.CALL and (
        is_guard_name(last) or any(_is_caller(part, origins) for part in atom.parts)
    ):
        return Question(Topic.CALLER, None)
    return None


def _of_validity(atom: Node, origins: Mapping[str, Node]) -> Question | None:
    """Whether a credential has run out, was spent, or was got wrong too often."""
    is_order = atom.op is Op.COMPARE and atom.text[0] in "<>"
    names = atom.text.split(".")[:1] if atom.op is Op.FIELD else names_in(atom)
    if is_order and any(map(callers.counts_failures, names)):
        return Question(Topic.LIMIT, None)
    is_timed = (is_order or atom.op is Op.FIELD) and any(map(callers.is_expiry, names))
    is_flag = atom.op in (Op.MEMBER, Op.CALL, Op.FIELD) and any(map(callers.is_spent, names[:2]))
    is_live = atom.op is Op.MEMBER and callers.is_in_good_standing(atom.text)
    if not (is_timed or is_flag or is_live):
        return None
    readers = (chain_in(origins[name])[-1:] for name in names if name in origins)
    if "exp" in names and any(r == ["decode"] or any(map(verifies_token, r)) for r in readers):
        return None  # Whatever verifies a token tests that claim.
    if atom.op is Op.FIELD:
        queries = (value for value in origins.values() if names[0] in names_in(value))
        names = [name for query in queries for name in chain_in(query)]
    passes = True if atom.op is Op.FIELD or is_live else None if is_timed else False
    return Question(Topic.RIGHT, passes) if any(map(callers.is_credential, names)) else None


def _of_comparison(atom: Node, origins: Mapping[str, Node]) -> Question | None:
    left, right = atom.parts
    if atom.text == "instanceof":
        return None
    if any(map(is_credential_name, _ends(atom))):
        is_fixed = right.op in (Op.TEXT, Op.LITERAL)
        return Question(Topic.SECRET) if atom.text == "==" and not is_fixed else None
    if is_constant(left) or is_constant(right):
        subject, constant = (right, left) if is_constant(left) else (left, right)
        is_role = any(map(is_role_name, chain_in(subject)[-2:]))
        if not is_role and not any(map(callers.is_role_value, words_in(constant))):
            return None
        is_theirs = _is_of_caller(subject, origins) or chain_in(subject)[:1] in (["this"], ["self"])
        is_high = any(map(callers.is_role_value, words_in(constant)))
        return (
            Question(Topic.RIGHT, None, is_high and _is_of_caller(subject, origins))
            if is_theirs
            else None
        )
    names = names_in(atom)
    is_theirs = _is_of_caller(left, origins) or _is_of_caller(right, origins)
    if any(map(is_role_name, names)) and (is_theirs or atom.text in ("in", "&")):
        return Question(Topic.RIGHT, True if atom.text in ("==", "in", "&") else None)
    if atom.text not in ("==", "in"):
        return None
    holders = [any(map(names_holder, chain_in(side)[-2:])) for side in (left, right)]
    is_among_theirs = atom.text == "in" and _is_of_caller(right, origins)
    if all(holders) or (is_theirs and any(holders)) or is_among_theirs:
        return Question(Topic.TIE, is_telling=is_theirs and any(holders))
    return Question(Topic.CALLER) if is_theirs else None


def question_of_another(atom: Node) -> Question | None:
    """A high rank that is refused is not the caller's: it keeps them from acting on its holder."""
    if atom.op is Op.MEMBER:
        is_high = callers.is_right(atom.text) and ranks.is_high(atom.text)
    elif atom[:2] == (Op.COMPARE, "==") and is_constant(atom.parts[1]):
        is_role = any(map(is_role_name, chain_in(atom.parts[0])[-1:]))
        is_high = is_role and any(map(ranks.is_high, words_in(atom.parts[1])))
    else:
        return None
    return Question(Topic.CALLER, False) if is_high else None


def mildest_refusal(question: Question, atom: Node) -> Refusal:
    """The less plainly a test is about access, the more plainly it must refuse."""
    is_compared = question.topic is Topic.SECRET and atom.op is not Op.CALL
    if question.topic is Topic.LIMIT:
        return Refusal.ERROR
    if question.topic in (Topic.SIGN_IN, Topic.CALLER) or is_compared:
        return Refusal.DENIED
    is_asked = question.topic is Topic.RIGHT and atom.op is Op.CALL
    return Refusal.EMPTY if is_asked else Refusal.ERROR


def confines(column: Node) -> bool:
    """Whether a query's FIELD keeps it to one owner or tenant."""
    value = column.parts[0]
    is_key = names_holder(column.text) or (column.text != "id" and takes_caller(value))
    return is_key and not is_constant(value)


def mentions_caller(atom: Node, origins: Mapping[str, Node]) -> bool:
    return any(_is_of_caller(part, origins) for part in (atom, *atom.parts))


def may_depend_on_caller(atom: Node, origins: Mapping[str, Node]) -> bool:
    """Whether it makes a call, or it or what it is made from names a user, a tenant or a right."""
    names = names_in(atom)
    for name in names:
        fresh = names_in(origins[name]) if name in origins else ()
        names += (other for other in fresh if other not in names)
    tests = (callers.may_be_caller, callers.names_caller, callers.is_about_access, is_role_name)
    has_call = any(part.op is Op.CALL for part in subterms(atom))
    return (
        has_call
        or any(test(name) for name in names for test in (*tests, is_credential_name))
        or any(names_holder(name) for name in names_in(atom) if name not in origins)
    )


def takes_caller(value: Node) -> bool:
    """Whether it is the caller or their id, or a call that is given nothing else."""
    given = value.parts[1:] if value.op is Op.CALL else ()
    return _is_caller(given[0] if len(given) == 1 else value, {}) and chain_in(value) != ["session"]


def names_holder(column: str) -> bool:
    """Whether a key, or a path of keys such as `team__owner_id`, leads to a user or a tenant."""
    steps = [step for step in column.replace("__", ".").split(".") if step]
    return any(map(people.names_holder, steps[-2:]))


def _ends(atom: Node) -> list[str]:
    return [name for side in atom.parts for name in chain_in(side)[-1:]]


def _origin(term: Node, origins: Mapping[str, Node]) -> list[str]:
    """The call that the variable at the start of a chain came from."""
    value = origins.get("".join(chain_in(term)[:1]))
    while value and value.op is Op.MEMBER:
        value = value.parts[0]
    return chain_in(value) if value and value.op is Op.CALL else []


def _is_caller(term: Node, origins: Mapping[str, Node]) -> bool:
    """Whether it is the caller or their id, and not some other user that was looked up."""
    chain = chain_in(term)
    tests = (callers.is_self, callers.finds_caller, callers.names_caller)
    is_named = bool(chain) and any(test(chain[-1]) for test in tests)
    return is_named and _is_of_caller(term, origins)


def _is_of_caller(term: Node, origins: Mapping[str, Node], depth: int = 4) -> bool:
    chain = chain_in(term)
    if any(map(callers.is_sent, chain)):
        return False
    if any(map(callers.finds_caller, chain)):
        return True
    if depth and (value := origins.get("".join(chain[:1]))) and value != term:
        if _is_of_caller(value, origins, depth - 1):
            return True
        given = value.parts[1:] if value.op is Op.CALL else ()
        names = (name for part in given for name in names_in(part))
        found_by = (*chain_in(value)[-1:], *names)
        is_found = any(callers.names_caller(n) or callers.is_session_key(n) for n in found_by)
        return is_found and callers.names_standing(chain[0])
    is_carrier = len(chain) > 1 and callers.carries_caller(chain[0])
    return any(map(callers.names_caller, chain[: 3 if is_carrier else 1]))
