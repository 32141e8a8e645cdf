"""How values pass through the runtimes and the interface frameworks, for backward queries."""

from collections.abc import Iterator

from checkyourself.dataflow.backward import callers, destinations, values
from checkyourself.dataflow.backward.flows import Flows, Value
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.shapes import MEMBERS, dotted_name

_ENVIRONMENTS = frozenset(("process.env", "import.meta.env", "Bun.env", "os.environ"))


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


def is_environment(code: Cursor) -> bool:
    is_likely = code.op in MEMBERS and code.text.startswith("env")
    return is_likely and dotted_name(code) in _ENVIRONMENTS


FLOWS = Flows(
    same_value=_names(
        "trim trimStart trimEnd toLowerCase toUpperCase toString slice substring substr split join "
        "replace replaceAll concat filter sort reverse flat catch strip lower upper"
    ),
    one_item=_names("find at pop shift"),
    per_item=_names("map flatMap forEach filter find findIndex some every"),
    with_result=_names("then"),
    first_argument=_names(
        "String atob btoa decodeURIComponent ref reactive signal $state $derived useRef freeze "
        "parse marked makeHtml render str"
    ),
    callback_result=_names("useMemo computed map flatMap"),
    wrappers=_names("useCallback memo forwardRef"),
    states=_names("useState"),
    contexts={"useContext": "value"},
    deferred={"mutationFn": _names("mutate mutateAsync")},
    boxes=_names("value current"),
    measures=_names("length"),
    receivers=_names("this self"),
    is_input=is_environment,
)


def origins(
    start: Cursor | Value, stop: values.Stop = lambda _: False, *, callers: bool = True
) -> list[Value]:
    value = start if isinstance(start, Value) else Value(start)
    return values.origins(value, FLOWS, stop, callers=callers)


def uses_of(function: Cursor) -> Iterator[Cursor]:
    return callers.uses_of(function, FLOWS)


def variable_of(function: Cursor) -> Cursor | None:
    return callers.variable_of(function, FLOWS)


def destinations_of(value: Cursor) -> Iterator[Cursor]:
    return destinations.destinations(value, FLOWS)


def environment_name(origin: Value) -> str:
    """The name of the environment variable that an origin reads, or ""."""
    return origin.keys[0] if origin.keys and is_environment(origin.code) else ""


def final_uses(variable: Cursor) -> list[Cursor]:
    """The reads of a declared name, where those that only hand it on give way to the next."""
    return [use for use in callers.aliases_of(variable) if not any(callers.handed_to(use))]
