"""What a function gives its own caller, with no test of anything that is stored."""

from checkyourself.database.bodies import expr_of, steps_of
from checkyourself.database.catalog import Function
from checkyourself.database.effects import Write
from checkyourself.database.sql.terms import Expr, Query
from checkyourself.vocabulary import money, people, rights


def gifts(function: Function, write: Write, kinds: dict[str, str]) -> list[str]:
    """The columns that it raises by a constant. `kinds` says what each of them decides."""
    exprs = [expr_of(step) for step in steps_of(function) or ()]
    queries = [query for expr in exprs for query in expr.queries() if query.sources]
    calls = (e for expr in exprs for e in expr.walk() if e.kind == "call")
    # A look-up or a helper may be its test: of a payment, a coupon, or the day of the last reward.
    if any(query.verb == "select" for query in queries) or not all(map(_is_built_in, calls)):
        return []
    own = [q for q in queries if q.sources[0].table and q.sources[0].table.name == write.table.name]
    targets = [target for query in queries for target in query.targets]
    is_earned = any(
        money.is_other_way_to_pay(f"{t.name} {t.expr.value}") or t.expr.is_op("-") for t in targets
    )
    if is_earned or not all(map(_picks_by_caller_alone, own)) or len(own) < len(queries):
        return []
    return [t.name for t in targets if t.name in kinds and _is_gain(kinds[t.name], t.expr)]


def _is_built_in(call: Expr) -> bool:
    return call.value in ("auth.uid", "now", "coalesce", "json_build_object", "jsonb_build_object")


def _picks_by_caller_alone(query: Query) -> bool:
    return all(name == "id" or people.is_owner_column(name) for name in query.where.names())


def _is_gain(kind: str, value: Expr) -> bool:
    if kind == "credit":
        return value.is_op("+")
    if value.kind == "bool":
        return value.value == "true" and kind in ("role", "plan")
    is_gain = {"role": rights.is_admin_name, "plan": money.is_paid_plan, "payment": money.says_paid}
    return kind in is_gain and any(map(is_gain[kind], value.strings()))
