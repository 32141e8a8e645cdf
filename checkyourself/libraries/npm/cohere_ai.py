"""Cohere's models."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { CohereClient } from 'cohere-ai'",
    Model(
        "**.{chat,chatStream}",
        services.language_model,
        "new CohereClient({}).chat(input)",
        "model gives:llm",
    ),
)
