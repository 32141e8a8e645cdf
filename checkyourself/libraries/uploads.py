"""Libraries that save uploads before the handler sees them."""

from checkyourself.dataflow.effects import Action, Site
from checkyourself.dataflow.fields import as_field
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import arguments_of, name_of
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.values import REQUEST, UNKNOWN, External, Value

FILE = request_value("file")


def note_multer(interp: Interpreter, middleware: Value, site: Site) -> None:
    if not name_of(middleware).startswith("multer"):
        return
    call = Call(interp, name_of(middleware), arguments_of(middleware), site)
    if vetting := call.option("fileFilter"):
        call.perhaps(vetting, REQUEST, FILE, UNKNOWN)
        interp.record(
            Action.VALUE_TEST,
            "file type",
            site,
            (as_field("type", request_value("file.mimetype")),),
        )
    storage = call.option("storage") or UNKNOWN
    naming = call._replace(arguments=arguments_of(storage)).option("filename")
    if naming and name_of(storage) == "multer.diskStorage":
        call.perhaps(naming, REQUEST, FILE, External("multer.named"))
