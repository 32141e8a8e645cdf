"""ElevenLabs' voices."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.npm import elevenlabs

LIBRARY = Library(
    "import { ElevenLabsClient } from '@elevenlabs/elevenlabs-js'",
    *elevenlabs.LIBRARY.models,
)
