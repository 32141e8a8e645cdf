"""React Router's responses."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import responses

LIBRARY = Library(
    "import { data, redirect } from 'react-router'",
    Model("json data", responses.respond, "data({}, { status: 401 })", "gives:Response"),
    Model("redirect redirectDocument", responses.redirect, "redirect('/login')", "gives:Response"),
)
