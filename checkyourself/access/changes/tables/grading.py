"""What a test that was lost or replaced is about, which says how much that matters."""

from collections.abc import Iterator

from checkyourself.database.formulas.callers import columns_tested, kinds_in
from checkyourself.database.formulas.implication import facts_of, implies
from checkyourself.database.formulas.ways import ME, TRUE, Term, Test, Way
from checkyourself.vocabulary import ranks
from checkyourself.vocabulary.rights import is_admin_name
from checkyourself.vocabulary.tables import is_liveness


def is_owners(way: Way) -> bool:
    return any(facts_of(way).named(column) == ME for column in columns_tested(way))


def is_unset(way: Way) -> bool:
    """Rows with no owner are often there for all."""
    return any(test.term.is_op("is null") and test.outcomes == TRUE for test in way.tests)


def only_excludes(way: Way) -> bool:
    """`status <> 'draft'` opens every other state, also those that are added later."""
    tests = [test for test in way.tests if "column" in kinds_in(test)]
    return bool(tests) and all(t.term.is_op("=") and not t.outcomes & TRUE for t in tests)


def is_about_liveness(test: Test) -> bool:
    columns = [term.text for term in test.term.walk() if term.kind == "column"]
    is_plain = kinds_in(test) <= {"op", "const", "column"}
    return is_plain and bool(columns) and all(map(is_liveness, columns))


def is_about_form(test: Test) -> bool:
    """A type, a size, a pattern or a required field, as against a value that must be kept."""
    term = test.term
    if term.is_op("="):
        sides = {side.text for side in term.args}
        return not sides.isdisjoint(("", ".time", "now", "size", "length", "char_length"))
    if term.is_op("is null") or term.is_op("in"):
        return (test.outcomes == TRUE) == term.is_op("in")
    return term.kind == "op" and not term.text.startswith(".")


def swaps_between(old: Way, way: Way) -> Iterator[tuple[Way, Term, Term]]:
    """The constants of the two, where one in the other's place makes the new way an old one."""
    values = sorted({term for term in way.terms() if term.kind == "const"})
    for test in sorted(test for test in old.tests if test.outcomes == TRUE):
        for was in (term for term in test.term.walk() if term.kind == "const"):
            for value in (value for value in values if value != was):
                swapped = Test(_with(test.term, was, value), TRUE)
                if implies(way, old._replace(tests=old.tests - {test} | {swapped})):
                    yield old, was, value


def _with(term: Term, was: Term, value: Term) -> Term:
    return term.rewritten(lambda part: value if part == was else part)


def order_of(new: str, old: str) -> int | None:
    """1 if the new role or permission is the higher. Only their names can tell."""
    for rank in (ranks.action_rank, ranks.role_rank):
        now, then = rank(new), rank(old)
        if now is not None and then is not None:
            return (now > then) - (now < then)
    if is_admin_name(new) or ranks.role_rank(new) == ranks.role_rank("owner"):
        return 1
    return None
