"""APIs for Flask."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import responses

LIBRARY = Library(
    "import flask_smorest",
    Model("abort", responses.throw, "flask_smorest.abort(401)", "throws"),
)
