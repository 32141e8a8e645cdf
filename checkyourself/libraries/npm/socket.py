"""Socket.IO, whose package is socket.io."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "import { Server } from 'socket.io'",
    Model("io io.Server", routers.Makes("Socket.IO"), "new Server()", "gives:Router"),
)
