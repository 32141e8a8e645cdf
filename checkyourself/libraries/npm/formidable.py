"""A parser of forms that saves uploads."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.shapes import arguments_of, written
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.values import Value
from checkyourself.libraries import uploads


def _formidable(call: Call) -> Value | None:
    """It keeps the caller's extension only when told to, and a public folder serves the file."""
    options = call._replace(arguments=arguments_of(call.receiver))
    folder = options.option("uploadDir")
    if (
        options.option("keepExtensions")
        and folder
        and "public" in written(folder)
        and not options.option("filter")
    ):
        call.record(Action.UPLOAD, "disk", name=request_value("file.name"), content=uploads.FILE)
    return None


LIBRARY = Library(
    "import formidable from 'formidable'",
    Model(
        "**.parse",
        _formidable,
        "formidable({ uploadDir: 'public', keepExtensions: true }).parse(request)",
        "upload disk",
    ),
)
