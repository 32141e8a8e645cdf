"""Libraries that save uploads before the handler sees them."""

from checkyourself.dataflow.effects import Action, Site
from checkyourself.dataflow.fields import as_field
from checkyourself.dataflow.models import Call, Model
from checkyourself.dataflow.shapes import arguments_of, called, name_of, written
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.values import REQUEST, UNKNOWN, External, Value

_FILE = request_value("file")


def note_multer(interp: Interpreter, middleware: Value, site: Site) -> None:
    if not name_of(middleware).startswith("multer"):
        return
    call = Call(interp, name_of(middleware), arguments_of(middleware), site)
    if call.option("fileFilter"):
        interp.record(
            Action.VALUE_TEST,
            "file type",
            site,
            (as_field("type", request_value("file.mimetype")),),
        )
    storage = call.option("storage") or UNKNOWN
    naming = call._replace(arguments=arguments_of(storage)).option("filename")
    if naming and name_of(storage) == "multer.diskStorage":
        call.perhaps(naming, REQUEST, _FILE, External("multer.named"))


def _keeps_options(call: Call) -> Value:
    return called(call.name, arguments_of(call.receiver))


def _named(call: Call) -> Value:
    call.record(Action.UPLOAD, "disk", name=call.argument(1), content=_FILE)
    return UNKNOWN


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
        call.record(Action.UPLOAD, "disk", name=request_value("file.name"), content=_FILE)
    return None


MODELS: tuple[Model, ...] = (
    (r"^multer\.(?:single|array|fields|any)$", _keeps_options),
    (r"^multer\.named$", _named),
    (r"^formidable.*\.parse$", _formidable),
)
