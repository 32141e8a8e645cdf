"""OpenAI's models."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "from openai import OpenAI",
    Model(
        "**.{completions,responses,embeddings,transcriptions,speech,runs}.{create*,parse,stream} "
        "{,Chat}Completion.create "
        "**.images.{generate,edit}",
        services.language_model,
        "OpenAI().responses.create(input=input.text)",
        "model gives:llm",
    ),
)
