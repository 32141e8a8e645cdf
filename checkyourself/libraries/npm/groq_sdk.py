"""Groq's models."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import Groq from 'groq-sdk'",
    Model(
        "**.{completions,embeddings,transcriptions,speech}.create",
        services.language_model,
        "new Groq().chat.completions.create(input)",
        "model gives:llm",
    ),
)
