"""LangChain."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import * as chains from 'langchain'",
    Model(
        "**.{invoke,stream,call,predict,run}",
        services.language_model,
        "chains.createAgent({}).invoke(input)",
        "model gives:llm",
    ),
)
