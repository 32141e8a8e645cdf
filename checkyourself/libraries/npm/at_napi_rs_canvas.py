"""Drawing."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.npm import canvas

LIBRARY = Library(
    "import { loadImage } from '@napi-rs/canvas'",
    *canvas.LIBRARY.models,
)
