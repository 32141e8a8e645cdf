"""Sanity. Without a token, its client reads only what is public."""

from checkyourself.dataflow import texts
from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Call, Does, Library, Meaning, Model
from checkyourself.dataflow.values import Text, Value
from checkyourself.libraries import clauses, externals
from checkyourself.project.regex import Regex

_TYPE = Regex(r"""_type\s*==\s*["'](\w+)""")
_DOCUMENTS = "documents"


def _fetch(call: Call) -> Value:
    """GROQ's filters are near enough to SQL's."""
    query = call.argument(0)
    if not externals.client_of(call.receiver)[1]:
        return externals.plain(call)
    source = texts.shown(query).replace("==", "=").replace("||", " or ")
    keys = clauses.keys_in(Text(source, taints=query.taints), call.arguments[1:])
    kind = _TYPE.search(texts.shown(query))
    kept = (key for key in keys if key.name not in ("_type", "?") or key.taints)
    return call.store(Action.READ, kind[1] if kind else _DOCUMENTS, kept)


def _write(does: Does) -> Meaning:
    """In a transaction, each change gives the transaction back."""
    return lambda call: (
        (found := does(call)) and (call.receiver if ".transaction." in call.name else found)
    )


LIBRARY = Library(
    "import { createClient } from '@sanity/client'\nconst client = createClient({ token: "
    "process.env.SANITY_TOKEN })",
    Model(
        "**.fetch",
        _fetch,
        "client.fetch('*[_type == \"note\" && owner == $owner]', { owner: user })",
        "read note owner=session",
    ),
    Model(
        "**.getDocument{,s}",
        Does(Action.READ, named=_DOCUMENTS, keys="id=0"),
        "client.getDocument(input.id)",
        "read documents id=input",
    ),
    Model(
        "**.{create,createIfNotExists}",
        _write(Does(Action.INSERT, "_type", _DOCUMENTS, values="0")),
        "client.create({ _type: 'note', text: input.text })",
        "insert note text=input",
    ),
    Model(
        "**.createOrReplace",
        _write(Does(Action.UPDATE, "_type", _DOCUMENTS, "id=_id", "0")),
        "client.createOrReplace({ _type: 'note', _id: input.id })",
        "update note id=input",
    ),
    Model(
        "**.patch",
        _write(Does(Action.UPDATE, named=_DOCUMENTS, keys="id=0")),
        "client.patch(input.id).set({ text: input.text }).commit()",
        "update id=input text=input",
    ),
    Model(
        "**.delete",
        _write(Does(Action.DELETE, named=_DOCUMENTS, keys="id=0")),
        "client.transaction().create({}).delete(input.id)",
        "delete documents id=input",
    ),
    Model(
        "**.assets.upload",
        Does(Action.UPLOAD, named="storage", values="name=filename|0 content=1"),
        "client.assets.upload('file', input.file, { filename: input.name })",
        "upload name=input",
    ),
)
