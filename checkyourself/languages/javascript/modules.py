"""The names that a JavaScript or TypeScript module imports, defines and exports."""

from tree_sitter import Node as Syntax

from checkyourself.languages.common import children, spanning, text_of
from checkyourself.languages.ir import (
    NOTHING,
    Module,
    Node,
    Op,
    bindings,
    dotted,
    imported,
    name,
)
from checkyourself.languages.javascript import statements as script
from checkyourself.languages.javascript.expressions import expression, key_of

# Shorter values are lowered at once. Most longer ones, such as schemas, are never needed.
_EAGER_BYTES = 60


def module(root: Syntax) -> Module:
    reader = _Reader()
    statements = children(root)
    for node in statements:
        reader.read(node)
    first = (
        text_of(statements[0]).strip(";\"'")
        if statements and statements[0].end_byte - statements[0].start_byte < 16
        else ""
    )
    return Module(
        reader.imports,
        reader.names,
        reader.exports,
        tuple(reader.stars),
        tuple(reader.body),
        first if first.startswith("use ") else "",
        tuple(reader.hoisted),
    )


def _deferred(node: Syntax | None) -> Node:
    if node is None or node.end_byte - node.start_byte < _EAGER_BYTES or "function" in node.type:
        return expression(node)
    return spanning(node, Op.LATER)


def _names_in(specifier: Syntax) -> list[str]:
    """The name and any alias in `type a as b`."""
    parts = map(specifier.child_by_field_name, ("name", "alias"))
    return [key_of(part) for part in parts if part]


class _Reader:
    def __init__(self) -> None:
        self.imports: dict[str, tuple[str, str]] = {}
        self.names: dict[str, Node] = {}
        self.exports: dict[str, Node] = {}
        self.stars: list[str] = []
        self.body: list[Node] = []
        self.hoisted: list[Node] = []

    def read(self, node: Syntax) -> list[str]:
        """Takes in a statement, and returns the names that it defines."""
        kind = node.type
        if kind == "import_statement":
            self._import(node)
        elif kind == "export_statement":
            self._export(node)
        elif kind in ("lexical_declaration", "variable_declaration"):
            constant = node.children[0].type == "const"
            return [key for part in children(node) for key in self._variable(part, constant)]
        elif (statement := script.statement(node)).op is Op.DECLARE:
            self.names[statement.parts[0].text] = statement.parts[1]
            self.hoisted.append(statement)
            return [statement.parts[0].text]
        elif statement is not NOTHING:
            self.body.append(statement)
            self._assignments(statement)
        return []

    def _import(self, node: Syntax) -> None:
        source, clause = key_of(node.child_by_field_name("source")), node.named_child(0)
        if clause and clause.type == "string":
            self.body.append(spanning(node, Op.IMPORT, source))
        elif clause and clause.type == "import_require_clause":
            source = key_of(clause.child_by_field_name("source"))
            self.imports[text_of(clause.named_child(0))] = source, ""
        for part in clause.named_children if clause and clause.type == "import_clause" else ():
            if part.type == "identifier":
                self.imports[text_of(part)] = source, "default"
            elif part.type == "namespace_import":
                self.imports[text_of(part.named_child(0))] = source, ""
            for specifier in children(part) if part.type == "named_imports" else ():
                if words := _names_in(specifier):
                    self.imports[words[-1]] = source, words[0]

    def _export(self, node: Syntax) -> None:
        source = key_of(node.child_by_field_name("source"))
        if declaration := node.child_by_field_name("declaration"):
            default = any(child.type == "default" for child in node.children)
            for key in self.read(declaration):
                self.exports["default" if default else key] = name(key)
        elif value := node.child_by_field_name("value"):
            self.exports["default"] = _deferred(value)
            self.body.append(self.exports["default"])
        elif (clause := node.named_child(0)) and clause.type == "export_clause":
            for words in filter(None, map(_names_in, children(clause))):
                self.exports[words[-1]] = imported(source, words[0]) if source else name(words[0])
        elif clause and clause.type == "namespace_export":
            self.exports[text_of(clause.named_child(0))] = imported(source, "")
        elif source:
            self.stars.append(source)
        elif clause and any(child.type == "=" for child in node.children):
            assignment = spanning(node, Op.ASSIGN, "", (name("exports"), expression(clause)))
            self.body.append(assignment)
            self._assignments(assignment)

    def _variable(self, node: Syntax, constant: bool) -> list[str]:
        pattern = expression(node.child_by_field_name("name"))
        value = _deferred(node.child_by_field_name("value"))
        if not constant and value.op in (Op.LITERAL, Op.TEXT):
            value = Node(Op.OTHER, pattern.text, (value,))  # Any function may set it.
        self.body.append(spanning(node, Op.DECLARE, "" if constant else "let", (pattern, value)))
        bound = bindings(pattern, value)
        self.names.update(bound)
        return [key for key, _ in bound]

    def _assignments(self, node: Node) -> None:
        """CommonJS exports, and variables that are set after they are declared."""
        if node.op in (Op.BLOCK, Op.IF, Op.TRY):
            for part in node.parts:
                self._assignments(part)
        if node.op is not Op.ASSIGN:
            return
        target, value = dotted(node.parts[0]).removeprefix("module."), node.parts[1]
        if target == "exports":
            self.exports["default"] = value
            fields = value.parts if value.op is Op.OBJECT else ()
            self.exports |= {f.text: f.parts[0] for f in fields if f.op is Op.FIELD}
            whole = (value, *(f.parts[0] for f in fields if f.op is Op.SPREAD))
            self.stars += (source.text for source in whole if source.op is Op.IMPORT)
        elif target.startswith("exports."):
            self.exports[target.removeprefix("exports.")] = value
        elif target in self.names and self.names[target].op is Op.OTHER and value.op is Op.CALL:
            self.names[target] = value
