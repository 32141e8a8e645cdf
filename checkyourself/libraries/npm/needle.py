"""An HTTP client."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.npm import axios

LIBRARY = Library(
    "import client from 'needle'",
    *axios.LIBRARY.models,
)
