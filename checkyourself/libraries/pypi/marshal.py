"""A deserialiser that gives code."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.pypi import pickle

LIBRARY = Library(
    "import marshal as reader",
    *pickle.LIBRARY.models,
)
