"""Many providers' models."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import litellm",
    Model(
        "completion acompletion",
        services.language_model,
        "litellm.completion(**input)",
        "model gives:llm",
    ),
)
