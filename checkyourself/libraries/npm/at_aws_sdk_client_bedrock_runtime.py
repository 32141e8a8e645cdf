"""Bedrock's models."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { InvokeModelCommand } from '@aws-sdk/client-bedrock-runtime'",
    Model(
        "{InvokeModel,Converse}*Command",
        services.language_model,
        "new InvokeModelCommand(input)",
        "model gives:llm",
    ),
)
