"""Hugging Face's hosted models."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { HfInference } from '@huggingface/inference'",
    Model(
        "**.{textGeneration*,textTo*,textClassification,chatCompletion*}",
        services.language_model,
        "new HfInference(key).textGeneration(input)",
        "model gives:llm",
    ),
)
