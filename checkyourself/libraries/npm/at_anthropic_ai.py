"""Anthropic's models."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import Anthropic from '@anthropic-ai/sdk'",
    Model(
        "**.{messages,completions}.{create,stream}",
        services.language_model,
        "new Anthropic().messages.create(input)",
        "model gives:llm",
    ),
)
