"""What a test of a tag tells about its variable, as in `result.state === "denied"`."""

from checkyourself.dataflow.lattice import either
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.values import Either, Object, Value
from checkyourself.languages.ir import Node, Op


def narrow(interp: Interpreter, test: Node, outcome: bool) -> None:
    """Drops the choices for which the test cannot have had this outcome."""
    if test.op is Op.NOT:
        narrow(interp, test.parts[0], not outcome)
    elif test.op is (Op.AND if outcome else Op.OR):
        for part in test.parts:
            narrow(interp, part, outcome)
    elif test.op is Op.COMPARE and test.text == "==" and test.parts[1].op is Op.TEXT:
        tag, wanted = test.parts[0], test.parts[1].text
        is_field = tag.op in (Op.MEMBER, Op.SAFE_MEMBER)
        name = tag.parts[0] if is_field else tag
        value = interp.variables.get(name.text) if name.op is Op.NAME else None
        if isinstance(value, Either):
            tags = (
                (one, _tag_of(one, tag.text) if is_field else one.constant) for one in value.choices
            )
            kept = [one for one, held in tags if held is None or (held == wanted) is outcome]
            if 0 < len(kept) < len(value.choices):
                interp.variables[name.text] = either(kept)


def _tag_of(value: Value, name: str) -> str | None:
    field = value.field(name) if isinstance(value, Object) else None
    return field.constant if field else None
