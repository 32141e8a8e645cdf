"""LangChain's parts."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { ChatOpenAI } from '@langchain/openai'",
    Model(
        "**.{invoke,stream,call,predict,run}",
        services.language_model,
        "new ChatOpenAI().invoke(input.text)",
        "model gives:llm",
    ),
)
