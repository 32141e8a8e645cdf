"""Files."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import sinks

LIBRARY = Library(
    "import aiofiles",
    Model("open", sinks.open_file, "aiofiles.open(input.path)", "file text=input"),
)
