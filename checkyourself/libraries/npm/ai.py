"""Vercel's SDK for models."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { generateText } from 'ai'",
    Model(
        "{,experimental_}{generateImage,generateSpeech,transcribe} experimental_generateVideo "
        "{generate,stream}{Text,Object} embed{,Many}",
        services.language_model,
        "generateText({ prompt: input.text })",
        "model gives:llm",
    ),
)
