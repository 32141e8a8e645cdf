"""Genkit. A prompt is a function that calls the model."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { genkit } from 'genkit'",
    Model(
        "**.{generate,generateStream,definePrompt}",
        services.language_model,
        "genkit({}).generate(input.text)",
        "model gives:llm",
    ),
)
