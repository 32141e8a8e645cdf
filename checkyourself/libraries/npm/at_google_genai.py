"""Gemini."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { GoogleGenAI } from '@google/genai'",
    Model(
        "**.{generateContent,sendMessage}{,Stream} **.generate{Images,Videos}",
        services.language_model,
        "new GoogleGenAI({}).models.generateContent(input)",
        "model gives:llm",
    ),
)
