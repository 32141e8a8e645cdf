"""Reads policies, grants, functions and triggers."""

from collections.abc import Iterator

from tree_sitter import Node

from checkyourself.database.catalog import CLIENTS, Function, Trigger
from checkyourself.database.sql import changes
from checkyourself.database.sql.grammar import (
    each,
    first,
    identifier,
    identifiers,
    name_of,
    parts_of,
    string_of,
    text_of,
    type_of,
    words_of,
)

_ALL = {
    "table": ("select", "insert", "update", "delete", "truncate", "references", "trigger"),
    "column": ("select", "insert", "update", "references"),
    "function": ("execute",),
    "schema": ("usage", "create"),
}
_GRANT_TARGETS = {
    **dict.fromkeys(("kw_table", "kw_tables", "qualified_name_list"), "table"),
    **dict.fromkeys(("kw_function", "kw_functions", "kw_routine", "kw_routines"), "function"),
    "kw_schema": "schema",
}
# The roles that migrations run as. Another role's default privileges do not apply to them.
_OWNERS = {"postgres", "current_user", "current_role", "session_user"}


def set_policy(node: Node) -> Iterator[changes.SetPolicy]:
    parts = parts_of(node)
    roles = parts.get("RowSecurityDefaultToRole") or parts.get("RowSecurityOptionalToRole")
    command = words_of(parts.get("RowSecurityDefaultForCmd")).removeprefix("for ")
    using, check = parts.get("RowSecurityOptionalExpr"), parts.get("RowSecurityOptionalWithCheck")
    yield changes.SetPolicy(
        name_of(parts["qualified_name"]),
        identifier(parts["name"]),
        command or ("all" if "kw_create" in parts else ""),
        "restrictive" not in words_of(parts.get("RowSecurityDefaultPermissive")),
        identifiers(roles, "RoleSpec"),
        text_of(using.children[-2]) if using else "",
        text_of(check.children[-2]) if check else "",
    )


def grant(node: Node) -> Iterator[changes.Grant]:
    parts = parts_of(node)
    target = parts.get("privilege_target") or parts["defacl_privilege_target"]
    on = parts_of(target)
    words = (part for part in on if part != "kw_all")
    kind = _GRANT_TARGETS.get(next(words))
    if not kind or "kw_option" in parts:
        return
    schemas = identifiers(on.get("name_list"), "name")
    targets = tuple(map(signature, each(target, "qualified_name", "function_with_argtypes")))
    privileges = tuple(_privileges(parts["privileges"], kind))
    roles = identifiers(parts["grantee_list"], "RoleSpec")
    granting = node.children[0].type == "kw_grant"
    yield changes.Grant(granting, kind, privileges, roles, targets, schemas)


def _privileges(node: Node, kind: str) -> Iterator[tuple[str, str]]:
    for privilege in list(each(node, "privilege")) or [node]:
        name, columns = words_of(privilege.children[0]), identifiers(privilege, "columnElem")
        for one in _ALL["column" if columns else kind] if name == "all" else (name,):
            yield from ((one, column) for column in columns or ("",))


def default_privileges(node: Node) -> Iterator[changes.Grant]:
    parts = parts_of(node)
    options = parts.get("DefACLOptionList")
    owners = identifiers(options, "RoleSpec")
    if not owners or not _OWNERS.isdisjoint(owners):
        for change in grant(parts["DefACLAction"]):
            yield change._replace(schemas=identifiers(options, "name"), default=True)


def signature(node: Node) -> changes.Signature:
    """The target of a statement: a function with its types, or any other name."""
    arguments = parts_of(node).get("func_args")
    if arguments is None:
        return changes.Signature(name_of(node))
    return changes.Signature(name_of(node.children[0]), _arguments(arguments)[1])


def _arguments(node: Node) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names and types of the arguments that a caller passes."""
    given = [
        p for p in map(parts_of, each(node, "func_arg")) if words_of(p.get("arg_class")) != "out"
    ]
    names = (identifier(p.get("param_name")) or f"${n}" for n, p in enumerate(given, 1))
    return tuple(names), tuple(type_of(p["func_type"]) for p in given)


def create_function(node: Node) -> Iterator[changes.CreateFunction]:
    parts = parts_of(node)
    language, body, definer, strict = "sql", "", False, False
    for option in each(parts.get("opt_createfunc_opt_list"), "createfunc_opt_item"):
        head = option.children[0]
        if head.type == "kw_language":
            language = words_of(option.children[1]).strip("'\"")
        elif head.type == "kw_as":
            body = string_of(first(option, "Sconst"))
        elif words_of(head).endswith("security definer"):
            definer = True
        elif words_of(head) in ("strict", "returns null on null input"):
            strict = True
    if inline := parts.get("opt_routine_body"):
        pieces = each(inline, "stmt", "a_expr")
        body = ";".join(("" if n.type == "stmt" else "select ") + text_of(n) for n in pieces)
    names, types = _arguments(parts["func_args_with_defaults"])
    returns = "procedure" if "kw_procedure" in parts else type_of(parts.get("func_return"))
    function = Function(name_of(parts["func_name"]), types, names, returns, language, body, definer)
    listed = map(parts_of, each(parts["func_args_with_defaults"], "func_arg_with_default"))
    given = (p for p in listed if words_of(parts_of(p["func_arg"]).get("arg_class")) != "out")
    defaults = tuple(text_of(p.get("a_expr")) for p in given)
    yield changes.CreateFunction(function._replace(strict=strict, defaults=defaults))


def alter_function(node: Node) -> Iterator[changes.SetSecurity]:
    for word in each(node.children[-1], "kw_definer", "kw_invoker"):
        target = signature(parts_of(node)["function_with_argtypes"])
        yield changes.SetSecurity(target, word.type == "kw_definer")


def create_trigger(node: Node) -> Iterator[changes.CreateTrigger]:
    parts = parts_of(node)
    events = parts["TriggerEvents"]
    trigger = Trigger(
        identifier(parts["name"]),
        name_of(parts["func_name"]),
        tuple(words_of(event.children[0]) for event in each(events, "TriggerOneEvent")),
        words_of(parts.get("TriggerActionTime")) == "before",
        identifiers(events, "columnElem"),
        f"{words_of(parts.get('TriggerWhen'))} {words_of(parts.get('TriggerFuncArgs'))}",
    )
    table = name_of(parts["qualified_name"])
    yield changes.CreateTrigger(table, trigger)


def event_trigger(node: Node) -> Iterator[changes.SetEventTrigger]:
    parts = parts_of(node)
    function = name_of(parts["func_name"]) if "func_name" in parts else None
    is_on = words_of(parts.get("enable_trigger")) in ("", "enable", "enable always")
    yield changes.SetEventTrigger(identifier(parts["name"]), is_on, function)


def grant_role(node: Node) -> Iterator[changes.NotUnderstood]:
    if names_client(parts_of(node)["role_list"]):
        yield changes.NotUnderstood("a role that is granted to clients")


def alter_role(node: Node) -> Iterator[changes.NotUnderstood | changes.ServeSchemas]:
    options = identifiers(node, "AlterOptRoleElem")
    if names_client(node) and not {"bypassrls", "superuser"}.isdisjoint(options):
        yield changes.NotUnderstood("a client role that skips row security")
    elif words_of(first(node, "var_name")).replace('"', "") == "pgrst.db_schemas":
        listed = ",".join(text_of(value).strip("'\"") for value in each(node, "var_value"))
        yield changes.ServeSchemas(tuple(filter(None, map(str.strip, listed.split(",")))))


def names_client(node: Node) -> bool:
    return not {*CLIENTS, "public"}.isdisjoint(identifiers(node, "RoleSpec"))
