"""Airtable."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Does, Library, Model

LIBRARY = Library(
    "import Airtable from 'airtable'\nconst notes = new Airtable({ apiKey: "
    "process.env.AIRTABLE_KEY }).base('app')('notes')",
    Model(
        "**.select",
        Does(Action.READ, "receiver.0", keys="formula=filterByFormula"),
        "notes.select({ filterByFormula: input.formula }).all()",
        "read notes formula=input",
    ),
    Model(
        "**.find",
        Does(Action.READ, "receiver.0", keys="id=0"),
        "notes.find(input.id)",
        "read notes id=input",
    ),
    Model(
        "**.create",
        Does(Action.INSERT, "receiver.0", values="0"),
        "notes.create({ text: input.text })",
        "insert notes text=input",
    ),
    Model(
        "**.{update,replace}",
        Does(Action.UPDATE, "receiver.0", keys="id=0", values="1|0"),
        "notes.update(input.id, { text: input.text })",
        "update notes id=input text=input",
    ),
    Model(
        "**.destroy",
        Does(Action.DELETE, "receiver.0", keys="id=0"),
        "notes.destroy(input.id)",
        "delete notes id=input",
    ),
)
