"""A reader of forms."""

from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.values import CALLABLE, Value


def _parse(call: Call) -> Value:
    for handler in (one for one in call.arguments if isinstance(one, CALLABLE)):
        call.perhaps(handler, request_value("file"))
    return request_value("body")


LIBRARY = Library(
    "import { parseFormData } from '@remix-run/form-data-parser'",
    Model("parseFormData", _parse, "parseFormData(request)", "gives:input"),
)
