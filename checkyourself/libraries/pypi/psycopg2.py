"""PostgreSQL."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.pypi import psycopg

LIBRARY = Library(
    "import psycopg2 as driver",
    *psycopg.LIBRARY.models,
)
