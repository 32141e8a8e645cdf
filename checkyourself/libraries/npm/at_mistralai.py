"""Mistral's models."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { Mistral } from '@mistralai/mistralai'",
    Model(
        "**.chat{,.complete,.stream} **.embeddings.create",
        services.language_model,
        "new Mistral({}).chat.complete(input)",
        "model gives:llm",
    ),
)
