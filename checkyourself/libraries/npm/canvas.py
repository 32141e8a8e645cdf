"""Drawing."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { loadImage } from 'canvas'",
    Model("loadImage", services.fetch, "loadImage(input.link)", "fetch url=input"),
)
