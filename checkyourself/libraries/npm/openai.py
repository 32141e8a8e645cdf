"""OpenAI's models."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import OpenAI from 'openai'",
    Model(
        "**.{completions,responses,embeddings,transcriptions,speech,runs}.{create*,parse,stream} "
        "**.images.{generate,edit} OpenAIApi.create{Completion,ChatCompletion,Image}",
        services.language_model,
        "new OpenAI().chat.completions.create(input)",
        "model gives:llm",
    ),
)
