"""WebSocket servers."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "import { WebSocketServer } from 'ws'",
    Model(
        "{,WebSocket.}{,WebSocket}Server",
        routers.Makes("WebSocket"),
        "new WebSocketServer({})",
        "gives:Router",
    ),
)
