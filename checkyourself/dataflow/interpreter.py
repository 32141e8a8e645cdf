"""The interpreter, put together from its parts."""

from checkyourself.dataflow import calls, members
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.expressions import EXPRESSIONS
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.statements import STATEMENTS
from checkyourself.dataflow.values import Value, Values
from checkyourself.languages.ir import Node

_OPERATIONS = EXPRESSIONS | STATEMENTS


class AbstractInterpreter(Interpreter):
    def evaluate(self, node: Node) -> Value:
        return _OPERATIONS[node.op](self, node)

    def call(self, callee: Value, arguments: Values, site: Site) -> Value:
        return calls.call(self, callee, arguments, site)

    def member(self, value: Value, name: str) -> Value:
        return members.member(self, value, name)
