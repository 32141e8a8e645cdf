"""SvelteKit's hooks and responses."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import responses, routers

LIBRARY = Library(
    "import { error, json } from '@sveltejs/kit'\nimport { sequence } from '@sveltejs/kit/hooks'",
    Model(
        "hooks.sequence", routers.kept, "sequence(first, second)", "gives:External !gives:opaque"
    ),
    Model("error redirect", responses.throw, "error(401)", "throws"),
    Model("json", responses.respond, "json({})", "gives:Response"),
)
