"""APIs for Flask."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import responses, routers

LIBRARY = Library(
    "import flask_smorest",
    Model(
        "{,*.}Blueprint",
        routers.Makes("Flask"),
        "flask_smorest.Blueprint('a', 'a')",
        "gives:Router",
    ),
    Model("abort", responses.throw, "flask_smorest.abort(401)", "throws"),
)
