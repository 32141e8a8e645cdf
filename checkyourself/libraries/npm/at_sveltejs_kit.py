"""SvelteKit's responses."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import responses

LIBRARY = Library(
    "import { error, json } from '@sveltejs/kit'",
    Model("error redirect", responses.throw, "error(401)", "throws"),
    Model("json", responses.respond, "json({})", "gives:Response"),
)
