"""A guard that is written at the top of a handler: its refusals, and the statements they need."""

from collections.abc import Sequence

from tree_sitter import Node

from checkyourself.dataflow.effects import Effect
from checkyourself.fixes.guards.attached import Borrowed
from checkyourself.fixes.guards.code import (
    Code,
    Edit,
    below,
    children,
    holds,
    names_in,
    parameter_name,
    way_to,
)
from checkyourself.fixes.guards.names import binding_at, imports_for
from checkyourself.languages.lowered import is_python
from checkyourself.languages.references import changes
from checkyourself.project.regex import Regex

_MOST_LINES = 45
_READS_BODY = Regex(r"\b(?:req|request)\.(?:json|text|formData|body|data|query|params)\b|\bbody\b")
_PREFLIGHT = Regex(r"(?i)OPTIONS|cors|\.method\b")
# Their arguments are whatever each one takes, and their results whatever it returns.
_CALLED_BY_NAME = ("server action", "server function")


def prologue(donor: Code, checks: Sequence[Effect], target: Code) -> Borrowed | None:
    statements, place = _sliced(donor, checks), _first_statement(target)
    if not statements or not place or not target.function or not target.starts_line(place):
        return None
    renames = _parameter_names(donor, statements, target)
    if renames is None or not _returns_alike(donor, statements, target):
        return None
    statements = _with_constants(donor, statements, target, place)
    imports = imports_for(donor, statements, target, place)
    text = "".join(_moved(donor, node, renames[0], target.indent(place)) for node in statements)
    is_async = target.text(target.function).startswith("async")
    if imports is None or text.count("\n") > _MOST_LINES or _READS_BODY.search(text):
        return None
    if "await " in text and not is_async:
        return None
    declared = {name for node in statements for name in _declared_by(donor, node)}
    if not declared.isdisjoint(map(target.text, names_in(target.function))):
        if is_python(target.source.path):
            return None
        text = _in_a_block(text, target.indent(place))
    at = _above_comments(target, place)
    where = f"{donor.source.path}:{min(s.start_point[0] for s in _sliced(donor, checks)) + 1}"
    return Borrowed([*imports, *renames[1], Edit(at, at, text + "\n")], f"the check at `{where}`")


def _levels(code: Code) -> list[Node]:
    """The statements of its body, with those of a `try` there in place of the `try`."""
    body = code.function.child_by_field_name("body") if code.function else None
    found = children(body) if body and body.type in ("statement_block", "block") else []
    return [
        inner
        for node in found
        for inner in (
            children(node.child_by_field_name("body")) if node.type == "try_statement" else [node]
        )
    ]


def _sliced(donor: Code, checks: Sequence[Effect]) -> list[Node]:
    """Empty if a check lies deeper, or needs a variable that is set more than once."""
    levels = _levels(donor)
    anchors = [donor.node_at(way_to(check)[0]) for check in checks]
    pending = [s for s in levels if any(anchor and holds(s, anchor) for anchor in anchors)]
    if not all(anchor and any(holds(s, anchor) for s in pending) for anchor in anchors):
        return []
    pending += [test for node in pending for test in _tests_after(donor, levels, node)]
    for statement in pending:
        for use in names_in(statement):
            binding = binding_at(donor, use, donor.text(use))
            at = binding.declared.start if binding else -1
            source = next((s for s in levels if s.start_byte <= at < s.end_byte), statement)
            if (
                binding
                and source is not statement
                and source != statement
                and len(list(changes(binding))) > 1
            ):
                return []
            pending += [source] * (source not in pending)
    is_plain = all(node.child_by_field_name("alternative") is None for node in pending)
    return sorted(set(pending), key=lambda node: node.start_byte) if is_plain else []


def _tests_after(donor: Code, levels: list[Node], statement: Node) -> list[Node]:
    """`if (denied) return denied`, after a helper that gives a verdict."""
    following = levels[levels.index(statement) + 1 :][:1]
    declared = _declared_by(donor, statement)
    tests = ((node, node.child_by_field_name("condition")) for node in following)
    return [
        n for n, test in tests if test and not declared.isdisjoint(map(donor.text, names_in(test)))
    ]


def _declared_by(code: Code, statement: Node) -> set[str]:
    targets = (
        node.child_by_field_name("name") or node.child_by_field_name("left")
        for node in (statement, *children(statement))
        if node.type in ("variable_declarator", "assignment", "function_declaration")
    )
    return {code.text(name) for target in targets if target for name in names_in(target)}


def _with_constants(donor: Code, statements: list[Node], target: Code, place: Node) -> list[Node]:
    """With the constants at the top of the donor's file that the target has no way to."""
    top = {
        name: node
        for node in children(donor.source.root)
        if node.type == "lexical_declaration" and "=>" not in donor.text(node)
        for name in _declared_by(donor, node)
    }
    found = list(statements)
    for statement in found if donor.source.path != target.source.path else ():
        for use in (use for use in names_in(statement) if donor.text(use) in top):
            if (
                top[donor.text(use)] not in found
                and imports_for(donor, [use], target, place) is None
            ):
                found.append(top[donor.text(use)])
    return sorted(found, key=lambda node: (node in statements, node.start_byte))


def _parameter_names(
    donor: Code, statements: list[Node], target: Code
) -> tuple[dict[str, str], list[Edit]] | None:
    """The target's name for each parameter that is used, and the edit that adds a missing one."""
    used = {donor.text(name) for node in statements for name in names_in(node)}
    renames, edits = {}, []
    for position, parameter in enumerate(donor.parameters):
        pattern = parameter_name(parameter) or parameter.child_by_field_name("pattern") or parameter
        needed = used.intersection(map(donor.text, names_in(pattern)))
        own = target.parameters[position:][:1]
        listed = target.function.child_by_field_name("parameters") if target.function else None
        if not needed:
            continue
        if donor.handler.framework in _CALLED_BY_NAME:
            return None
        if own and pattern.type == "identifier" and (name := parameter_name(own[0])):
            renames[donor.text(pattern)] = target.text(name)
        elif (
            not (own or position)
            and listed
            and imports_for(donor, [parameter], target, listed) == []
        ):
            edits.append(Edit(listed.start_byte + 1, listed.start_byte + 1, donor.text(parameter)))
        elif (more := _taken_apart_too(donor, pattern, needed, target, own)) is not None:
            edits += more
        else:
            return None
    # A name that the guard declares would hide the parameter from it.
    hidden = any(not _declared_by(donor, node).isdisjoint(renames.values()) for node in statements)
    return None if hidden else (renames, edits)


def _taken_apart_too(
    donor: Code, pattern: Node, needed: set[str], target: Code, own: list[Node]
) -> list[Edit] | None:
    """Adds `locals` to `{ request }`."""
    theirs = (own[0].child_by_field_name("pattern") or own[0]) if own else None
    if not theirs or not target.function or {pattern.type, theirs.type} != {"object_pattern"}:
        return None
    missing = sorted(needed - set(map(target.text, names_in(theirs))))
    is_plain = set(missing) <= set(map(donor.text, children(pattern)))
    if not is_plain or not set(missing).isdisjoint(map(target.text, names_in(target.function))):
        return None
    at = children(theirs)[0].start_byte if children(theirs) else theirs.start_byte + 1
    return [Edit(at, at, "".join(f"{name}, " for name in missing))]


def _returns_alike(donor: Code, statements: list[Node], target: Code) -> bool:
    """A refusal that is a value must be one that the target's own callers expect."""
    if donor.handler.framework not in _CALLED_BY_NAME or not target.function:
        return True
    expected = _results(target, [target.function])
    return all(keys in expected for keys in _results(donor, statements))


def _results(code: Code, nodes: list[Node]) -> list[set[str]]:
    returns = (each for node in nodes for each in below(node) if each.type == "return_statement")
    values = (next(iter(children(each)), each) for each in returns)
    return [
        {code.text(part).partition(":")[0] for part in children(value)}
        if value.type == "object"
        else {value.type}
        for value in values
    ]


def _first_statement(target: Code) -> Node | None:
    """After the answer to a preflight request, and inside the `try` if the work starts there."""
    for node in _levels(target):
        text, test = target.text(node), node.child_by_field_name("condition")
        is_docstring = node.type == "expression_statement" and children(node)[0].type == "string"
        is_preflight = _PREFLIGHT.search(target.text(test) if test else text.partition("=")[0])
        # Without `await`, a script's statement reaches no database. One of Python may.
        is_setting_up = not is_python(target.source.path) and _is_before_try(node)
        if not is_docstring and ("await" in text or not (is_preflight or is_setting_up)):
            return node
    return None


def _is_before_try(node: Node) -> bool:
    block = node.parent
    later = (each for each in children(block) if each.start_byte > node.start_byte)
    is_top = block is not None and block.parent is not None and block.parent.type != "try_statement"
    return is_top and any(each.type == "try_statement" for each in later)


def _above_comments(target: Code, place: Node) -> int:
    while (above := place.prev_sibling) and above.type == "comment" and target.starts_line(above):
        place = above
    return target.line_start(place)


def _moved(donor: Code, node: Node, renames: dict[str, str], indent: str) -> str:
    text = donor.source.text[node.start_byte : node.end_byte]
    for name in reversed([name for name in names_in(node) if donor.text(name) in renames]):
        old, new = donor.text(name), renames[donor.text(name)]
        new = f"{old}: {new}" if name.type.startswith("shorthand") and old != new else new
        start, end = name.start_byte - node.start_byte, name.end_byte - node.start_byte
        text = text[:start] + new.encode() + text[end:]
    lines = (line.removeprefix(donor.indent(node)) for line in text.decode().split("\n"))
    return "".join(f"{indent}{line}".rstrip() + "\n" for line in lines)


def _in_a_block(text: str, indent: str) -> str:
    """Its variables then leave those of the handler alone."""
    step = "\t" if "\t" in indent else "  "
    inner = "".join(f"{step}{line}".rstrip() + "\n" for line in text.splitlines())
    return f"{indent}{{\n{inner}{indent}}}\n"
