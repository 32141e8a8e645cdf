"""MySQL."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.pypi import psycopg

LIBRARY = Library(
    "import pymysql as driver",
    *psycopg.LIBRARY.models,
)
