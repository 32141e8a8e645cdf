"""Replicate's models."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import Replicate from 'replicate'",
    Model(
        "**.{run,stream} **.predictions.create",
        services.language_model,
        "new Replicate().run('model', input)",
        "model gives:llm",
    ),
)
