"""ElevenLabs' voices."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { ElevenLabsClient } from 'elevenlabs'",
    Model(
        "**.{convert,generate}*",
        services.language_model,
        "new ElevenLabsClient().textToSpeech.convert('voice', input)",
        "model gives:llm",
    ),
)
