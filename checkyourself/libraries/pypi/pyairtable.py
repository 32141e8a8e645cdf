"""Airtable."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Does, Library, Model

LIBRARY = Library(
    "from pyairtable import Api\nnotes = Api(key).table('app', 'notes')",
    Model(
        "**.{table,Table}.{all,first,iterate}",
        Does(Action.READ, "receiver.-1", keys="formula=formula"),
        "notes.all(formula=input.formula)",
        "read notes formula=input",
    ),
    Model(
        "**.{table,Table}.get",
        Does(Action.READ, "receiver.-1", keys="id=0"),
        "notes.get(input.id)",
        "read notes id=input",
    ),
    Model(
        "**.{table,Table}.{,batch_}create",
        Does(Action.INSERT, "receiver.-1", values="0"),
        "notes.create({'text': input.text})",
        "insert notes text=input",
    ),
    Model(
        "**.{table,Table}.{update,batch_update,batch_upsert}",
        Does(Action.UPDATE, "receiver.-1", keys="id=0", values="1|0"),
        "notes.update(input.id, {'text': input.text})",
        "update notes id=input text=input",
    ),
    Model(
        "**.{table,Table}.{,batch_}delete",
        Does(Action.DELETE, "receiver.-1", keys="id=0"),
        "notes.delete(input.id)",
        "delete notes id=input",
    ),
)
