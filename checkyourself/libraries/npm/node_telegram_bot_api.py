"""Telegram's bots."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Does, Library, Model

LIBRARY = Library(
    "import Bot from 'node-telegram-bot-api'",
    Model(
        "sendMessage",
        Does(Action.MESSAGE, named="Telegram", keys="to=0", values="text=1"),
        "new Bot(token).sendMessage(input.to, input.text)",
        "message to=input",
    ),
)
