"""A deserialiser that runs code."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.pypi import pickle

LIBRARY = Library(
    "import dill as reader",
    *pickle.LIBRARY.models,
)
