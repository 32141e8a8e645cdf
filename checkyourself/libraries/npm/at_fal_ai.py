"""fal's models."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { fal } from '@fal-ai/client'",
    Model(
        "**.{subscribe,run,submit}",
        services.language_model,
        "fal.subscribe('model', input)",
        "model gives:llm",
    ),
)
