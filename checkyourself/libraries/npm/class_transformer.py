"""Plain objects that are made into instances of a class."""

from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.values import Object, Value
from checkyourself.libraries import externals


def _instance(call: Call) -> Value:
    """Fields that are written out were chosen for the class. Of any others it may drop some."""
    plain = call.argument(1)
    return plain if isinstance(plain, Object) and not plain.spread else externals.plain(call)


LIBRARY = Library(
    "import { plainToInstance } from 'class-transformer'\nclass Note {}",
    Model(
        "plainToClass plainToInstance",
        _instance,
        "plainToInstance(Note, { text: input.text }).text",
        "gives:input",
    ),
)
