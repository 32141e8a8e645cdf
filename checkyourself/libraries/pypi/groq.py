"""Groq's models."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "from groq import Groq",
    Model(
        "**.{completions,embeddings,transcriptions,speech}.create",
        services.language_model,
        "Groq().chat.completions.create(**input)",
        "model gives:llm",
    ),
)
