"""Gemini, through the older SDK."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { GoogleGenerativeAI } from '@google/generative-ai'",
    Model(
        "**.{generateContent,sendMessage}{,Stream}",
        services.language_model,
        "new GoogleGenerativeAI(key).getGenerativeModel({}).generateContent(input.text)",
        "model gives:llm",
    ),
)
