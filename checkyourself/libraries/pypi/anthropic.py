"""Anthropic's models."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "from anthropic import Anthropic",
    Model(
        "**.{messages,completions}.{create,stream}",
        services.language_model,
        "Anthropic().messages.create(**input)",
        "model gives:llm",
    ),
)
