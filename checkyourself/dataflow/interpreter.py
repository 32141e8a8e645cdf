"""The interpreter, put together from its parts."""

import sys

from checkyourself.dataflow import calls, members, statements
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.expressions import EXPRESSIONS
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.statements import STATEMENTS
from checkyourself.dataflow.values import Value, Values
from checkyourself.languages.ir import Node

_OPERATIONS = EXPRESSIONS | STATEMENTS
# A call in the scanned code takes about 25 frames here. Deeper code than this is opaque.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 4000))


class AbstractInterpreter(Interpreter):
    def evaluate(self, node: Node) -> Value:
        return _OPERATIONS[node.op](self, node)

    def execute(self, node: Node) -> None:
        statements.execute(self, node)

    def call(self, callee: Value, arguments: Values, site: Site) -> Value:
        return calls.call(self, callee, arguments, site)

    def member(self, value: Value, name: str) -> Value:
        return members.member(self, value, name)
