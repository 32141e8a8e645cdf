"""An HTTP client."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import client from 'axios'",
    Model(
        "default {,create.}{get,post,put,patch,delete,head,request}",
        services.fetch,
        "client.get(input.link)",
        "fetch url=input",
    ),
)
